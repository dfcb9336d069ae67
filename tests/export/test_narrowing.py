"""Slices, and shapes."""

import json

import pytest

from tests.support import claude
from tests.support.exports import export, exported_trace, readable, trace_of
from tests.support.lines import (
    call,
    done,
    edit,
    exited,
    line,
    notify,
    prompt,
    result,
    say,
    think,
    tokens,
    under,
)
from tests.support.places import SAMPLES
from tests.support.processes import run, run_json
from tests.support.runs import read, sh, steps, stuck_rounds, turn
from traceviz.export.options import ExportError

SECRET = "ghp_" + "Zq7Lm2Xv9Rt4" * 3

RUN = [
    *(prompt("First"), say("One"), done(usage=tokens(100, 10))),
    *(prompt("Second"), *sh("ls"), *sh("pwd"), call("task"), under("task", say("Inner"))),
    *(*sh("make", "no", 2), result("task"), say("Two"), done(usage=tokens(300, 30))),
    *(prompt("Third"), call("hangs"), exited()),
]


def told(trace):
    return [getattr(it, "text", None) or getattr(it, "input", it.kind) for it in trace.events]


def test_events_come_with_their_turn_its_prompt_and_its_end(tmp_path):
    trace = exported_trace(trace_of(tmp_path, RUN), tmp_path, events="8:9")
    assert told(trace) == [
        *("turn_started", "Second", "2 events left out, from event 6 of the run"),
        *({"command": "make"}, {"command": "make"}, "1 event left out, from event 10 of the run"),
        "end_turn",
    ]
    assert trace.events[3].nested_events[0].text == "Inner"
    assert (trace.stats.status, trace.stats.duration_ms) == ("completed", 11_000)
    assert trace.warnings == [
        "This is a slice of a run: events 8 to 9 of 16. Figures count only the slice."
    ]


def test_a_turn_has_its_own_tokens_though_the_lines_count_from_the_start(tmp_path):
    trace = exported_trace(trace_of(tmp_path, RUN), tmp_path, turns="2:2")
    assert (trace.stats.token_usage.total_tokens, trace.stats.tool_calls) == (220, 4)


def test_a_bare_total_of_tokens_is_kept(tmp_path):
    source = trace_of(tmp_path, [prompt(), done(usage={"totalTokens": 70})])
    assert exported_trace(source, tmp_path, turns="1").stats.token_usage.total_tokens == 70


def test_a_turn_that_was_cut_off_still_is(tmp_path):
    stats = exported_trace(trace_of(tmp_path, RUN), tmp_path, turns="3:").stats
    assert (stats.outcome, stats.unfinished_tool_calls) == ("interrupted", 1)


def test_a_failed_turn_is_not_rescued_by_the_retry_after_it(tmp_path):
    assert exported_trace(SAMPLES / "SHOP-212", tmp_path, turns="1").stats.status == "failed"


def test_a_chat_is_not_made_to_look_unanswered(tmp_path):
    chat = [claude.user("Go"), claude.assistant(claude.use("c")), claude.outcome("c")]
    path = claude.write(tmp_path / "chat.jsonl", [*chat, claude.assistant("Done")])
    assert exported_trace(path, tmp_path, events="2").stats.status == "completed"


def test_a_finding_comes_with_the_change_before_it_and_no_false_finding(tmp_path):
    def quiet():
        return steps(read(f"part{number}.py") for number in range(20))

    change = [edit("e", "config/test.ini", "5432", "5433")]
    mended = sh("pytest tests/test_checkout.py", "12 passed")
    source = trace_of(tmp_path, turn(quiet(), change, quiet(), stuck_rounds(8), quiet(), mended))
    trace = exported_trace(source, tmp_path, finding=1)
    assert trace.events[3].paths == ["config/test.ini"]
    assert trace.stats.tool_calls == 1 + 5 + 22 + 5
    [ours], [theirs] = (
        run_json("diagnose", path)[0]["findings"] for path in (tmp_path / "exported.jsonl", source)
    )
    assert ours["summary"] == theirs["summary"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"events": "a:b"}, "'a:b' is no range of events"),
        ({"events": ""}, "is no range of events"),
        ({"events": "5:2"}, "ends before it begins"),
        ({"events": "99:"}, "the run has events 0 to 15"),
        ({"turns": "0"}, "the run has turns 1 to 3"),
        ({"finding": 7}, "there is no finding 7"),
        ({"turns": "1", "finding": 1}, "choose one"),
    ],
)
def test_a_slice_that_cannot_be_is_refused(tmp_path, options, cause):
    with pytest.raises(ExportError, match=cause):
        export(trace_of(tmp_path, RUN), **options)


@pytest.mark.parametrize(
    "options",
    [
        {"format": "jsonl"},
        {"format": "html"},
        {"format": "md"},
        {"format": "otlp", "content": True},
    ],
    ids=lambda options: options["format"],
)
def test_a_shape_has_no_words(tmp_path, options):
    word = "xyzzy"
    updates = [
        prompt(word, traceviz={"version": 1, "title": word, "url": word}),
        *(think(word), say(word), notify("session_info_update", title=word)),
        call(
            "a", f"cd /w && SECRET='a {word}' ./deploy --to {word}", title=word, _meta={word: word}
        ),
        result("a", word, "failed", content=[{"type": "content", "content": {"text": word}}]),
        call("b", rawInput={"pattern": word, word: 1}, name="Grep"),
        notify("tool_call", toolCallId="c", title=f"Fetch {word}", rawInput=word),
        edit("d", "src/old.py", word, word * 2),
        call("e", rawInput={"file_path": "src/cart.py", "content": word}, name="Write"),
        *steps(sh(f"pytest {word}", f"error: {word}", 1) for _ in range(5)),
        notify("plan", entries=[{"content": word, "status": "pending"}]),
        notify("compaction_update", compactionId="1", summary=word),
        line("hook_execution", {"status": "failed", "command": word, "output": word}),
        line("approval_required", {"request": {"toolCall": {"title": word}}}),
        *(line(kind, word) for kind in ("stderr", "checkpoint", "new_type", "session_started")),
        *(line("turn_failed", word), line("process_exit", word)),
    ]
    text = readable(export(trace_of(tmp_path, updates), shape_only=True, **options)[0])
    assert word not in text
    assert [it for it in ("./deploy", "src/cart.py", "Grep", "Fetch") if it not in text] == []


def test_a_shape_carries_its_findings_and_is_given_no_others(tmp_path):
    different = steps(sh(f"pytest -k case{n}", f"E   error {'abcdef'[n]}", 1) for n in range(6))
    source = trace_of(
        tmp_path, turn(different, stuck_rounds(6), sh("pytest", "ok"), [call("hangs"), 600])
    )
    exported_trace(source, tmp_path, shape_only=True)
    [ours], [theirs] = (run_json("diagnose", it) for it in (tmp_path / "exported.jsonl", source))
    assert [(it["kind"], it["rounds"]) for it in ours["findings"]] == [("loop", 6), ("hang", None)]
    assert (ours["level"], ours["work"]) == (theirs["level"], theirs["work"])
    assert b"No scores: only the shape" in run("diagnose", tmp_path / "exported.jsonl").stdout


def two_loops(tmp_path):
    # A finding's quote of this command ends in the middle of the secret.
    command = f"pytest {'x' * 100} {SECRET}"
    failing = steps(sh(command, f"E   refused {'y' * 210} {SECRET}", 1) for _ in range(6))
    quiet = steps(read(f"part{number}.py") for number in range(20))
    updates = [prompt("First"), *quiet, done(), prompt("Second"), *failing, *sh(command), done()]
    return trace_of(tmp_path, [*updates, prompt("Third"), *stuck_rounds(8), done()])


@pytest.mark.parametrize("name", ["jsonl", "atif"])
def test_a_slice_carries_the_run_s_findings_and_numbers_but_no_scores(tmp_path, name):
    source, part = two_loops(tmp_path), tmp_path / "part.json"
    part.write_bytes(export(source, format=name, events="26:27")[0])
    [ours], [theirs] = (run_json("diagnose", it) for it in (part, source))
    [finding] = ours["findings"]
    original = theirs["findings"][finding["sourceNumber"] - 1]
    assert (finding["kind"], finding["rounds"]) == ("loop", 6)
    assert (finding["firstEvent"], finding["lastEvent"]) == ("3", "4")
    assert finding["sourceFirstEvent"] == original["firstEvent"] == "25"
    assert ours["sourceFindings"] == len(theirs["findings"])
    assert [ours[it]["score"] for it in ("health", "trend", "degradation")] == [None] * 3
    events = run_json("events", part)
    assert [it.get("sourceIndex") for it in events] == [23, 24, None, 26, 27, None, 32]
    assert events[0]["sourceTurnIndex"] == 2


@pytest.mark.parametrize("name", ["jsonl", "atif", "md", "html"])
def test_a_carried_finding_holds_no_part_of_a_secret(tmp_path, name):
    data = export(two_loops(tmp_path), format=name, turns="2")[0]
    text = data.decode() if name == "atif" else readable(data)
    assert "pytest xxx" in text
    assert SECRET[:8] not in text


@pytest.mark.parametrize("name", ["md", "html"])
def test_a_quiet_slice_does_not_pass_for_a_healthy_run(tmp_path, name):
    source = two_loops(tmp_path)
    [whole] = run_json("diagnose", source)
    text = readable(export(source, format=name, turns="1")[0])
    assert f"None of the run's {len(whole['findings'])} findings" in text
    assert f"a health of {whole['health']['score']} out of 100" in text
    assert [
        it for it in ("No findings<", "# No findings", "**Health", "Health 100") if it in text
    ] == []


@pytest.mark.parametrize("shape_only", [False, True])
def test_a_slice_of_a_slice_still_refers_to_the_full_run(tmp_path, shape_only):
    first = tmp_path / "first.jsonl"
    first.write_bytes(export(two_loops(tmp_path), turns="2:", redact=False)[0])
    trace = exported_trace(first, tmp_path, events="3:4", shape_only=shape_only)
    assert [it.source_index for it in trace.events if it.kind == "tool_call"] == [26, 27]
    [finding] = run_json("diagnose", tmp_path / "exported.jsonl")[0]["findings"]
    assert finding["sourceFirstEvent"] == "25"
    assert SECRET[:8] not in (tmp_path / "exported.jsonl").read_text()


def test_a_carried_finding_is_trace_text_in_markdown(tmp_path):
    *lines, last = export(two_loops(tmp_path), turns="2")[0].splitlines()
    record = json.loads(last)
    record["traceviz"]["export"]["findings"][0]["text"]["summary"] = "See ![x](//a.example) @all"
    (tmp_path / "odd.jsonl").write_bytes(b"\n".join([*lines, json.dumps(record).encode()]))
    assert b"\n`See ![x](//a.example) @all`\n" in export(tmp_path / "odd.jsonl", format="md")[0]
