import pytest

from tests.support.lines import call, edit, encode, line, notify, result, say
from tests.support.parsing import bodies_of, feed
from traceviz.timeline.error_line import telling_line
from traceviz.timeline.search import MAX_QUERY_CHARS, BadQuery, Query

DATA = encode(
    [
        *(
            say("The conn"),
            line("stderr", "warming up"),
            say("ection 数据库连"),
            say("接失败 ÉCOLE שלום"),
        ),
        call(
            "a", 'grep "quoted"\ttab', rawInput={"command": 'grep "quoted"', "deep": [{"n": 5433}]}
        ),
        result("a", "x" * 100_000 + "\x1b[31mNeedle\x1b[0m in hay"),
        call("b"),
        notify("tool_call_update", toolCallId="b", _meta={"terminal_output": {"data": "stre"}}),
        notify(
            "tool_call_update", toolCallId="b", _meta={"terminal_output": {"data": "amed \ud83d"}}
        ),
        notify("tool_call_update", toolCallId="b", _meta={"terminal_output": {"data": "\ude00"}}),
        edit("c", "src/app.py", "was", "became"),
        result("d", 'é "a/b" Straße'),
    ]
)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("CONNECTION", ["0"]),
        ("连接", ["0"]),
        ("école", ["0"]),
        ("שלום", ["0"]),
        ('"quoted"', ["1"]),
        ("5433", ["1"]),
        ("needle in", ["1"]),
        ("streamed 😀", ["2"]),
        ("became", ["3"]),
        ('É "a/b"', ["4"]),
        ("straße", ["4"]),
        ("app.py", ["3"]),
        ("bash", ["1", "2"]),
        ("sessionUpdate", []),
        ("T-1", []),
        (".*", []),
    ],
)
def test_search_reads_the_full_text_and_nothing_else(text, found):
    parser = feed(DATA)
    batches = Query(text).search(parser.timeline.rows.top_level, bodies_of(parser, DATA))
    assert [event.id for _, hits in batches for event in hits] == found


@pytest.mark.parametrize("text", ["", "x" * (MAX_QUERY_CHARS + 1)])
def test_a_search_past_the_limits_is_refused(text):
    with pytest.raises(BadQuery):
        Query(text)


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ("Exit code 1\nFAIL: test_a\nTraceback\nKeyError: 'a'\nFAILED", "KeyError: 'a'"),
        ("Compiling\nerror[E0308]: mismatched types\n", "error[E0308]: mismatched types"),
        ("Exit code 127\nsh: pytst: command not found", "sh: pytst: command not found"),
        ("Exit code 3\n\n\x1b[1mall wrong\x1b[0m", "all wrong"),
        ("npm warn Old config\n[TypeError: x is no function]", "[TypeError: x is no function]"),
        ("npm warn Old config\nBuild stopped", "Build stopped"),
        ("Exit code 3", None),
    ],
)
def test_the_line_that_tells_what_went_wrong(output, line):
    assert telling_line(output) == line
