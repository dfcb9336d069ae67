"""An ATIF export keeps Harbor's rules, and reads back as the run that it was made from."""

import json
import zipfile

import pytest

from tests.support import atif
from tests.support.corpus import RUNS, in_corpus
from tests.support.exports import export, trace_of
from tests.support.lines import done, notify, prompt, say
from tests.support.places import FIXTURES
from tests.support.processes import run
from traceviz.model.events import with_nested
from traceviz.run import Run

TRIAL = next((FIXTURES / "atif" / "home").rglob("trajectory.json"))
FIGURES = "title", "tool_calls", "failed_tool_calls", "total_turns", "token_usage", "tool_breakdown"
FACTS = "kind", "name", "status", "origin", "exit_code", "refused", "tool_kind", "spawns"


def exported(path, folder, **options):
    data = export(path, format="atif", **options)[0]
    atif.check_trajectory(json.loads(data))
    (folder / "out.atif.json").write_bytes(data)
    return Run.open(folder / "out.atif.json")


def as_trace(path, folder, **options):
    (folder / "out.jsonl").write_bytes(export(path, **options)[0])
    return Run.open(folder / "out.jsonl")


def story(opened):
    """The figures, and the events in no order, as sessions that ran at once are put in a row."""
    events = [it for it in with_nested(opened.events) if it.kind not in ("unknown", "notification")]
    told = [
        [it.id.count("."), *(getattr(it, name, None) for name in FACTS), body.output, body.data]
        for it, body in zip(events, opened.bodies.of_each(events), strict=True)
    ]
    changes = [(it.path, it.added, it.removed) for it in opened.changes]
    stats = opened.stats()
    return [getattr(stats, name) for name in FIGURES], sorted(map(repr, told)), sorted(changes)


@pytest.mark.parametrize("path", RUNS)
def test_it_reads_back_as_the_same_run(path, tmp_path):
    assert story(exported(path, tmp_path)) == story(as_trace(path, tmp_path))


@pytest.mark.parametrize(
    "options", [{"events": "3:5"}, {"turns": "2:2"}, {"finding": 1}, {"shape_only": True}], ids=str
)
def test_a_slice_or_a_shape_says_what_it_is(options, tmp_path):
    trajectory, trace = exported(TRIAL, tmp_path, **options), as_trace(TRIAL, tmp_path, **options)
    assert story(trajectory) == story(trace)
    assert trajectory.warnings() == trace.warnings() != []
    assert as_trace(tmp_path / "out.atif.json", tmp_path).warnings() == trajectory.warnings()


@pytest.mark.parametrize("path", [in_corpus("lorenz/ensemble/DEMO-1/trace.jsonl")])
def test_a_shape_s_findings_follow_their_events_when_sessions_are_put_in_a_row(path, tmp_path):
    def found(opened):
        events = [opened.timeline.rows.find(it.first_event) for it in opened.diagnosis().findings]
        return sorted((it.time, it.kind, it.status) for it in events)

    assert found(exported(path, tmp_path, shape_only=True)) == found(Run.open(path)) != []


def test_another_reader_needs_none_of_our_marks():
    document = json.loads(export(TRIAL, format="atif")[0])
    prompt, read, tests, *_ = document["steps"]
    assert (prompt["source"], prompt["message"]) == ("user", "Fix the rounding in cart.py")
    assert read["reasoning_content"] == "The total is probably summed as floats."
    assert (read["model_name"], read["metrics"]["prompt_tokens"]) == ("claude-sonnet-4-5", 1000)
    assert tests["tool_calls"][0]["arguments"] == {"command": "pytest -q"}
    [failure] = tests["observation"]["results"]
    assert "19.99 != 20.0" in failure["content"]
    assert failure["extra"]["is_error"] is True
    assert document["agent"]["extra"]["cwd"] == "/work/shop"
    assert len(document["subagent_trajectories"]) == 1


def test_it_is_redacted_in_every_field(tmp_path):
    secret = "ghp_" + "aB3dE5gH7jK9" * 3
    made = atif.call(secret, "Write", file_path="/home/marguerite/a", content=f"acme {secret}")
    step = atif.agent(secret, [made], [atif.result(secret, secret)], reasoning_content=secret)
    path = atif.write(tmp_path / "in.json", atif.trajectory(atif.user(f"Use {secret}"), step))
    text = export(path, format="atif", texts=("acme",))[0].decode()
    assert not any(word in text for word in (secret, "marguerite", "acme"))
    assert "Redacted: " in json.loads(text)["notes"]
    assert secret in export(path, format="atif", redact=False)[0].decode()


def test_half_a_surrogate_pair_is_not_written(tmp_path):
    path = atif.write(tmp_path / "in.json", atif.trajectory(atif.user("Cut \ud83d")))
    assert json.loads(export(path, format="atif")[0])["steps"][0]["message"] == "Cut \ufffd"


def test_a_run_with_no_events_still_has_a_step(tmp_path):
    path = atif.write(tmp_path / "in.json", atif.trajectory())
    assert exported(path, tmp_path).events == []


def test_the_output_s_name_picks_it(tmp_path):
    assert run("export", TRIAL, "-o", tmp_path / "run.atif.json.zip").returncode == 0
    packed = zipfile.ZipFile(tmp_path / "run.atif.json.zip").read("run.atif.json")
    assert packed == run("export", TRIAL, "--format", "atif", "-o", "-").stdout


@pytest.mark.parametrize("path", RUNS)
def test_messages_and_thoughts_keep_their_times(path, tmp_path):
    def times(opened):
        said = (it for it in with_nested(opened.events) if it.kind in ("message", "thought"))
        return sorted(f"{it.name} {it.time} {it.end}" for it in said)

    assert times(exported(path, tmp_path)) == times(as_trace(path, tmp_path))


def test_a_full_context_window_is_still_a_finding(tmp_path):
    usage = {"requestId": "r", "inputTokens": 950, "outputTokens": 5}
    full = notify("usage_update", envelope={"traceviz": {"usage": usage}}, used=950, size=1000)
    source = trace_of(tmp_path, [prompt(), say("On it"), full, done()])
    [finding] = exported(source, tmp_path).diagnosis().findings
    assert finding.summary == "The context window grew 95% full."
