import json
import tracemalloc
from datetime import datetime, timedelta, timezone

import pytest

from tests.support.lines import call, done, encode, line, prompt, result, say, tokens
from tests.support.parsing import feed, parse_bytes
from traceviz.limits import MAX_LINE_BYTES, MAX_NESTING, MIB
from traceviz.timeline.parser import NotATrace, Parser
from traceviz.timeline.stream import MAX_LINES_TO_RECOGNISE

RUN = [
    prompt("Café"),
    call("c"),
    result("c", "日本語"),
    say("a"),
    say("b"),
    done(usage=tokens(5, 2)),
]
CLEAN = encode(RUN)
LINES = CLEAN.splitlines(keepends=True)
BOM = b"\xef\xbb\xbf"


def rewritten(change=dict, **options):
    records = [change(json.loads(each)) for each in LINES]
    return "".join(json.dumps(record, **options) + "\n" for record in records).encode()


def with_times(spell):
    return rewritten(lambda r: r | {"timestamp": spell(datetime.fromisoformat(r["timestamp"]))})


def nested(depth):
    return b"[" * depth + b"]" * depth


INDIA = timezone(timedelta(hours=5, minutes=30))
SAME = {
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "bom": BOM + CLEAN,
    "files joined, each with a bom": BOM + BOM.join(LINES),
    "blank lines": b"\n \n" + b"\r\n\t\n".join(LINES) + b"  ",
    "no final newline": CLEAN.rstrip(),
    "sorted keys, spaces and escapes": rewritten(sort_keys=True),
    "an offset": with_times(lambda time: time.astimezone(INDIA).isoformat()),
    "a basic offset": with_times(lambda time: f"{time.astimezone(INDIA):%Y-%m-%dT%H:%M:%S%z}"),
    "an offset in hours": with_times(
        lambda time: f"{time - timedelta(hours=3):%Y-%m-%dT%H:%M:%S}-03"
    ),
    "the basic form": with_times(lambda time: f"{time:%Y%m%dT%H%M%SZ}"),
    "a space and a comma": with_times(lambda time: f"{time:%Y-%m-%d %H:%M:%S},000+00:00"),
    "no offset": with_times(lambda time: f"{time:%Y-%m-%dT%H:%M:%S}"),
    "epoch seconds": with_times(datetime.timestamp),
    "epoch milliseconds": with_times(lambda time: int(time.timestamp() * 1000)),
    "no null keys": rewritten(lambda r: {k: v for k, v in r.items() if v is not None}),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_gives_the_same_result(form):
    assert parse_bytes(SAME[form]) == parse_bytes(CLEAN)


BAD = [
    (b"Loading...", "not valid JSON"),
    (LINES[1][:60], "cut off"),
    (LINES[2][: LINES[2].index("本".encode()) + 1], "cut off"),
    (LINES[0].decode().encode("latin-1").rstrip(), "not UTF-8"),
    (b"[1, 2]", "not a JSON object"),
    (b'{"issueId": "T-1"}', "`type`"),
    (encode([line("session_notification", "text")]).rstrip(), "no update"),
    (encode([call(None)]).rstrip(), "no toolCallId"),
    (encode([prompt(timestamp="03/04/2026")]).rstrip(), "'03/04/2026' is not ISO 8601"),
    (encode([done(usage=tokens(-1, 0))]).rstrip(), "inputTokens"),
    (encode([prompt(traceviz={"version": 2})]).rstrip(), "format version 2; upgrade"),
    (b'{"type":"x","message":' + b"9" * 5000 + b"}", "number too long"),
    (b'{"type":"x","message":' + nested(100_000) + b"}", "nested more than"),
    (LINES[1].rstrip().replace(b'"make"', nested(MAX_NESTING + 1)), "nested more than"),
]


@pytest.mark.parametrize(("bad", "cause"), BAD, ids=[cause for _, cause in BAD])
def test_a_bad_line_is_reported_and_costs_no_good_one(bad, cause):
    trace = parse_bytes(b"".join([*LINES[:4], b"\n", bad, b"\n", *LINES[4:]]))
    [problem] = trace.problems
    assert problem.startswith("line 6: ")
    assert cause in problem
    assert trace.events == parse_bytes(CLEAN).events
    assert trace.stats["unreadableLines"] == 1


def test_stray_text_before_the_first_line_is_reported_like_any_other():
    trace = parse_bytes(b"$ cat trace.jsonl\n" + CLEAN)
    assert (trace.problems, trace.events) == (["line 1: not valid JSON"], parse_bytes(CLEAN).events)


def test_nesting_within_the_limit_is_read():
    data = LINES[1].replace(b'"make"', nested(MAX_NESTING - 5))
    assert len(parse_bytes(data).calls) == 1


def test_a_huge_output_is_read_whole():
    output = "x" * 30 * MIB
    assert parse_bytes(encode([result("c", output)])).calls[0]["output"] == output


def test_a_line_past_the_limit_is_refused_in_bounded_memory():
    parser = Parser()
    parser.feed(LINES[0])
    tracemalloc.start()
    for _ in range(3 * MAX_LINE_BYTES // MIB):
        parser.feed(b"x" * MIB)
    parser.feed(b"\n" + b"".join(LINES[1:]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * MAX_LINE_BYTES
    assert [str(problem) for problem in parser.problems] == ["line 2: longer than 64 MiB"]
    assert parser.timeline.rows.top_level_count == 5


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (BOM + b"\r\n\r\n", "empty"),
        (bytes(range(256)) * 20, "binary"),
        (CLEAN.decode().encode("utf-16"), "UTF-16"),
        (CLEAN.decode().encode("utf-16-be"), "UTF-16"),
        (LINES[0].decode().encode("latin-1"), "not UTF-8"),
        (b"[" + b",".join(CLEAN.splitlines()) + b"]", "JSON array"),
        (b"[\n" + b",\n".join(CLEAN.splitlines()) + b"\n]\n", "JSON array"),
        (json.dumps([json.loads(each) for each in LINES], indent=2).encode(), "JSON array"),
        (rewritten(indent=2), "indented JSON"),
        (b'{"level": "info", "type": "access"}\n', "no format that traceviz knows"),
        (b'{"type": "click", "sessionId": "abc"}\n' * 30, "no format that traceviz knows"),
        (b"# Notes\n", "not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_trace_is_refused_with_its_cause(data, cause):
    with pytest.raises(NotATrace, match=cause):
        feed(data)


def test_a_long_foreign_file_is_given_up_on():
    parser = Parser()
    parser.feed(b"log line\n" * MAX_LINES_TO_RECOGNISE)
    assert parser.stream.hopeless


def test_a_line_of_another_type_does_not_continue_a_message():
    trace = parse_bytes(encode([say("a"), say("b") | {"type": "new"}]))
    assert (trace.replies, len(trace.of_kind("unknown"))) == (["a"], 1)
