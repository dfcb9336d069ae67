"""What the spans say, read back from the file."""

import json
import re
from datetime import timedelta

import pytest

from tests.agents.pi import entries as pi
from tests.export.otlp.receiver import decoded, exported, of_kind, tokens_in, tree, written
from tests.support import claude
from tests.support.corpus import FILES
from tests.support.lines import (
    START,
    call,
    done,
    encode,
    exited,
    line,
    prompt,
    result,
    say,
    think,
    tokens,
    under,
)
from tests.support.places import FIXTURES, ROOT, SAMPLES
from tests.support.processes import run
from traceviz import read_trace
from traceviz.export.options import ExportError
from traceviz.export.otlp.content import MAX_CHARS
from traceviz.run import Run

RUN = [
    prompt("Fix the cart"),
    think("pondering"),
    call("c1", "pytest cart"),
    result("c1", "ValueError: no cart", "failed"),
    call("c2", name="Task", rawInput={"subagent_type": "Explore", "prompt": "Look around"}),
    under("c2", call("c3", name="Grep")),
    under("c2", result("c3")),
    under("c2", say("Found it")),
    result("c2"),
    say("Mended"),
    done(response={"usage": tokens(100, 20)}),
]


@pytest.fixture
def trace(tmp_path):
    def write(updates, **options):
        (tmp_path / "trace.jsonl").write_bytes(encode(updates, **options))
        return tmp_path / "trace.jsonl"

    return write


def test_a_run_is_a_tree(trace):
    spans = exported(trace(RUN))
    assert tree(spans) == [
        "session T-1",
        "  invoke_agent",
        "    execute_tool Bash",
        "    execute_tool Task",
        "      invoke_agent Explore",
        "        execute_tool Grep",
    ]
    _, turn, failed, *_ = spans
    assert {span["gen_ai.conversation.id"] for span in spans} == {"s1"}
    assert turn["gen_ai.operation.name"] == "invoke_agent"
    assert (turn.start_ns, turn.end_ns - turn.start_ns) == (START.timestamp() * 10**9, 10**10)
    assert (turn["gen_ai.usage.input_tokens"], tokens_in(spans)) == (100, 120)
    assert (failed["gen_ai.tool.call.id"], failed["error.type"]) == ("c1", "tool_error")
    assert [span for span in spans if span.is_error] == [failed]


def test_the_file_is_one_document_with_hex_ids_and_never_varies(trace):
    data = written(trace(RUN))
    span = json.loads(data)["resourceSpans"][0]["scopeSpans"][0]["spans"][1]
    ids = " ".join(span[key] for key in ("traceId", "spanId", "parentSpanId"))
    assert re.fullmatch("[0-9a-f]{32} [0-9a-f]{16} [0-9a-f]{16}", ids)
    assert span["kind"] == 1
    assert written(trace(RUN)) == data


def test_a_large_run_takes_several_lines(trace):
    calls = [each for n in range(300) for each in (call(f"c{n}"), result(f"c{n}", "x" * 15_000))]
    data = written(trace([prompt(), *calls, done()]), content=True)
    assert len(data.splitlines()) == 2
    assert len(decoded(data)) == 302


def test_each_session_and_each_issue_is_a_trace_of_its_own(trace):
    both = [prompt(), prompt(session="s2"), call("c", session="s2"), call("c"), done(), done("s2")]
    spans = exported(trace(both)) + exported(trace(both, issue="T-2"))
    assert len({span.trace_id for span in spans}) == 4
    assert len({span.id for span in spans}) == len(spans) == 12


def test_ids_survive_the_loss_of_earlier_turns_and_a_reused_call_id(trace):
    second = [prompt(), call("c"), result("c"), call("c"), result("c"), done()]
    whole = [span.id for span in exported(trace([*RUN, *second]))]
    part = [span.id for span in exported(trace(second, start=START + timedelta(seconds=len(RUN))))]
    assert part == [whole[0], *whole[-3:]]
    assert len(set(whole)) == len(whole)


def test_failed_interrupted_and_abandoned_turns(trace):
    updates = [prompt(), line("turn_failed", "out of credit"), prompt(), call("c1"), exited()]
    spans = exported(trace([*updates, prompt(), call("c2")]), content=True)
    turns = of_kind(spans, "turn")
    assert [turn["error.type"] for turn in turns] == ["failed", "interrupted", None]
    assert [turn.is_error for turn in turns] == [True, True, False]
    assert turns[0].message == "out of credit"
    for span in [turns[2], *of_kind(spans, "call")]:
        assert (span["traceviz.status"], span["traceviz.end_recorded"]) == ("unfinished", False)
    assert not any("usage" in key for span in spans for key in span.attributes)


def test_a_missing_time_is_marked_and_a_trace_with_none_is_refused(trace):
    untimed = [{**each, "timestamp": None} for each in RUN]
    spans = exported(trace([RUN[0], *untimed[1:]]))
    assert {span.end_ns for span in spans} == {START.timestamp() * 10**9}
    assert {span["traceviz.start_recorded"] for span in of_kind(spans, "call")} == {False}
    with pytest.raises(ExportError, match="records no times"):
        written(trace(untimed))


def test_odd_values_cost_no_span(trace):
    odd = {**call("\ud83d", name="a\x1b[1m\ud83d"), "timestamp": "0001-01-02T00:00:00Z"}
    spans = exported(trace([odd, prompt(), done(response={"usage": tokens(10**25, 1)})]), True)
    assert tree(spans) == ["session T-1", "  execute_tool a\ufffd", "  invoke_agent"]


def test_content_is_there_only_on_request(trace):
    words = [b"Fix the cart", b"pytest cart", b"no cart", b"Look around", b"Found it", b"Mended"]
    assert [word for word in words if word in written(trace(RUN))] == []
    data = written(trace(RUN), content=True)
    assert [word for word in [*words, b"pondering"] if word in data] == words
    _, turn, failed, *_ = decoded(data)
    parts = [{"type": "text", "content": "Fix the cart"}]
    assert json.loads(turn["gen_ai.input.messages"]) == [{"role": "user", "parts": parts}]
    assert failed.message == "ValueError: no cart"


@pytest.mark.parametrize("given", [{"text": "é" * 99_999}, {"many": ['"'] * 99_999}])
def test_long_content_is_cut_and_json_stays_json(trace, given):
    updates = [call("c", rawInput=given), result("c", "first" + "." * 99_999 + "last")]
    [span] = of_kind(exported(trace(updates), content=True), "call")
    arguments, output = span["gen_ai.tool.call.arguments"], span["gen_ai.tool.call.result"]
    assert max(len(arguments), len(output)) <= MAX_CHARS
    assert "characters cut" in str(json.loads(arguments))
    assert re.fullmatch("first.*characters cut.*last", output)


def test_a_transcript_names_its_agent_and_keeps_its_ids_when_imported(tmp_path):
    records = [claude.user("Go"), claude.assistant(claude.use("t1"), model="claude-x")]
    path = claude.write(tmp_path / "a.jsonl", [*records, claude.outcome("t1")])
    spans = exported(path)
    assert spans[1].name == "invoke_agent Claude Code"
    assert spans[1]["gen_ai.agent.version"] == "2.1.0"
    assert spans[1]["gen_ai.provider.name"] == "anthropic"
    assert run("import", path, "--dir", tmp_path / "d", "--issue", claude.SESSION).returncode == 0
    assert [s.id for s in exported(tmp_path / "d" / claude.SESSION)] == [s.id for s in spans]


@pytest.mark.parametrize(
    ("model", "provider"),
    [("o3-mini", "openai"), ("x-ai/grok-4", "x_ai"), ("devstral", "mistral_ai"), ("solo3", None)],
)
def test_the_provider_is_told_by_the_model(tmp_path, model, provider):
    entries = pi.chained([pi.user("Go"), pi.assistant("Done", model=model)])
    turn = exported(pi.write(tmp_path / "a.jsonl", [pi.header(), *entries]))[1]
    assert turn.attributes.get("gen_ai.provider.name") == provider


def test_a_subagent_is_named_whichever_key_its_call_has_for_that():
    [path] = (FIXTURES / "pi" / "home").rglob("*.jsonl")
    assert "invoke_agent scout" in [span.name for span in exported(path)]


def test_every_attribute_is_documented():
    manual = (ROOT / "docs" / "share.md").read_text("utf-8")
    keys = {key for span in exported(SAMPLES / "SHOP-212", True) for key in span.attributes}
    assert [key for key in keys if f"`{key}`" not in manual] == []


@pytest.mark.parametrize("path", FILES)
def test_each_run_keeps_its_figures(path):
    spans, stats = exported(path, content=True), read_trace(path).stats
    assert len(tree(spans)) == len({span.id for span in spans}) == len(spans)
    assert len(of_kind(spans, "turn")) == stats.total_turns
    # A script's steps have spans, though stats count only the script.
    steps = [row.status for row in Run.open(path).timeline.rows.all if getattr(row, "step", False)]
    assert len(of_kind(spans, "call")) == stats.tool_calls + len(steps)
    errors = sum(span.is_error for span in of_kind(spans, "call"))
    assert errors == stats.failed_tool_calls + steps.count("failed")
    assert tokens_in(spans) == (stats.token_usage.total_tokens or 0)
    assert all(0 < span.start_ns <= span.end_ns for span in spans)


def test_tokens_written_to_the_cache_have_both_of_the_conventions_names(tmp_path):
    records = [claude.user("Fix it"), claude.assistant("Done", usage=(9, 90, 7, 1))]
    [turn] = of_kind(exported(claude.write(tmp_path / "run.jsonl", records)), "turn")
    assert turn["gen_ai.usage.cache_write.input_tokens"] == 7
    assert turn["gen_ai.usage.cache_creation.input_tokens"] == 7
