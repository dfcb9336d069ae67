import pytest

from tests.support.lines import call, edit, encode, line, notify, result, say
from tests.support.parsing import bodies_of, feed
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
    ("text", "count"),
    [("strasse", 2), ("İSTANBUL", 2), ("cafe\u0301", 2), ("a bold word", 1), ("aboldword", 0)],
)
def test_search_folds_case_in_any_script_and_reads_through_markdown(text, count):
    words = "Straße istanbul café, a **bold**\nword"
    data = encode([say(words), call("a"), result("a", words)])
    parser = feed(data)
    batches = Query(text).search(parser.timeline.rows.top_level, bodies_of(parser, data))
    assert sum(len(hits) for _, hits in batches) == count
