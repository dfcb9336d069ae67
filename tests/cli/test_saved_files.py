"""A file as people really save it gives the same result, or a message that names the cause."""

import json
import os
import re
from datetime import datetime, timedelta, timezone

import pytest

from tests.fuzz.runs import CLAUDE_RUNS, CODEX_RUNS, TRACES
from tests.support import claude, codex, lines
from tests.support.parsing import parse_bytes
from tests.support.processes import run, run_json

TITLE = "Café 日本"
RUNS = {
    name: re.sub(b"Fix it|Fix the cart total", TITLE.encode(), data)
    for name, data in {
        "trace": TRACES[0],
        "claude": CLAUDE_RUNS[0] + CLAUDE_RUNS[2],
        "codex": CODEX_RUNS[0],
    }.items()
}
INDIA = timezone(timedelta(hours=5, minutes=30))
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TZ": "IST-5:30"}


def respelled(data, number=int, time=datetime.isoformat, **options):
    records = [json.loads(line, parse_int=number) for line in data.splitlines()]
    for record in records:
        if record.get("timestamp"):
            record["timestamp"] = time(datetime.fromisoformat(record["timestamp"]))
    return "".join(json.dumps(record, **options) + "\n" for record in records).encode()


def pasted(data):
    data = respelled(data, float, datetime.timestamp, sort_keys=True, ensure_ascii=False)
    return b"\xef\xbb\xbf```json\r\n" + data.replace(b"\n", b"\r\n") + b"\r\n```"


SAME = {
    "crlf and a bom": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n").rstrip(),
    "sorted keys and escapes": lambda data: respelled(data, sort_keys=True),
    "numbers with a point": lambda data: respelled(data, float),
    "numbers as text": lambda data: respelled(data, str),
    "local times": lambda data: respelled(
        data, time=lambda time: f"{time.astimezone(INDIA):%Y-%m-%d %H:%M:%S%z}"
    ),
    "epoch milliseconds": lambda data: respelled(data, time=lambda time: time.timestamp() * 1000),
}


@pytest.mark.parametrize("form", SAME)
@pytest.mark.parametrize("name", RUNS)
def test_another_spelling_gives_the_same_result(name, form):
    assert parse_bytes(SAME[form](RUNS[name])) == parse_bytes(RUNS[name])


def test_a_status_in_capitals_is_that_status():
    data = lines.encode([lines.call("c"), lines.result("c", status=" FAILED")])
    assert parse_bytes(data).stats["failedToolCalls"] == 1


NAN = float("nan")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lines.encode([lines.say("a"), lines.prompt(timestamp="20260302090000")]), "not ISO 8601"),
        (
            lines.encode([lines.say("a"), lines.notify("usage_update", cost={"amount": NAN})]),
            "amount",
        ),
        (
            claude.encode([claude.user("a"), {"type": "cost-state", "totalCostUSD": NAN}]),
            "totalCost",
        ),
        (codex.encode([codex.meta(), codex.counted("n/a", 1)]), "input_tokens"),
    ],
    ids=["a time in digits alone", "a cost", "a transcript's cost", "a count"],
)
def test_a_value_that_cannot_be_read_is_named(data, cause):
    [problem] = parse_bytes(data).problems
    assert problem.startswith("line 2: ")
    assert cause in problem


def figures(stats):
    return [stats[name] for name in ("totalTurns", "toolCalls", "failedToolCalls", "tokenUsage")]


@pytest.mark.parametrize("name", RUNS)
def test_pasted_lines_in_an_odd_folder_under_an_ascii_locale(tmp_path, name):
    path = tmp_path / "Мои [runs] #1 100%" / "T-1" / "trace.jsonl"
    path.parent.mkdir(parents=True)
    path.write_bytes(pasted(RUNS[name]))
    expected = parse_bytes(RUNS[name])

    def ask(*arguments):
        return run_json(*arguments, env=os.environ | ASCII_LOCALE)

    listed = run("events", path, env=os.environ | ASCII_LOCALE)
    assert listed.returncode == 0
    assert b"skipped line 1: not valid JSON" in listed.stderr
    [stats] = ask("stats", path)
    assert (stats["unreadableLines"], stats["startedAt"]) == (2, expected.stats["startedAt"])
    assert ask("events", path, "--grep", "日本")[0]["text"] == TITLE
    ask("export", path, "-o", copy := path.parent / "копия.jsonl")
    assert (
        figures(stats) == figures(parse_bytes(copy.read_bytes()).stats) == figures(expected.stats)
    )
    if name != "trace":
        ask("import", path, "--dir", path.parent, "--issue", "I")
        imported = parse_bytes((path.parent / "I" / "trace.jsonl").read_bytes())
        assert figures(imported.stats) == figures(stats)


def test_emit_takes_pasted_lines(tmp_path):
    options = {"input": pasted(RUNS["trace"]), "env": os.environ | ASCII_LOCALE}
    finished = run("emit", "--dir", tmp_path / "Мои runs", "--issue", "T-1", **options)
    assert finished.returncode == 1
    assert b"line 1: not valid JSON" in finished.stderr
    written = (tmp_path / "Мои runs" / "T-1" / "trace.jsonl").read_bytes()
    assert parse_bytes(written) == parse_bytes(RUNS["trace"])
