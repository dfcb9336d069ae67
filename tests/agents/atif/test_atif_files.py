"""Subagents, continuations and trials."""

import re
import shutil
from urllib.parse import urlsplit

import pytest

from tests.support.atif import (
    agent,
    call,
    parse,
    reference,
    result,
    system,
    trajectory,
    user,
    write,
)
from tests.support.parsing import parse_file
from tests.support.places import FIXTURES
from tests.support.processes import eventually, run, run_json
from traceviz.sources.discovery import runs_in, user_folders

SPAWN = call("a", "Task", prompt="Count the files")
HELPER = (
    user("Count the files"),
    agent("", [call("a", "bash", command="ls")], [result("a", "one")], (10, 1)),
)


def nested_outputs(event):
    return [it["output"] for it in event["nestedEvents"] if it["kind"] == "tool_call"]


@pytest.mark.parametrize(
    "answer",
    [
        result("a", "One") | reference(trajectory_path="parts/helper.json"),
        result("a", "One") | reference(trajectory_path="/logs/agent/helper.json"),
    ],
)
def test_a_subagent_in_a_file(tmp_path, answer):
    for name in ("parts/helper.json", "helper.json"):
        write(tmp_path / name, trajectory(*HELPER))
    story = parse(tmp_path, user("Go"), agent("", [SPAWN], [answer], (100, 5)))
    assert (nested_outputs(story.calls[0]), story.calls[0]["output"]) == (["one"], "One")
    assert story.tokens == (110, 6)


@pytest.mark.parametrize(
    ("spawn", "answer"),
    [
        (call("a", "delegate"), result("a", "One") | reference(trajectory_id="h-1")),
        (call("a", "spawn_agent"), result("a", '{"agent_id": "h-1"}')),
        (SPAWN, result("a", "One")),
    ],
    ids=["by reference", "by its id in the result", "by its task"],
)
def test_an_embedded_subagent(tmp_path, spawn, answer):
    embedded = [trajectory(*HELPER, trajectory_id="h-1")]
    story = parse(
        tmp_path, user("Go"), agent("", [spawn], [answer]), subagent_trajectories=embedded
    )
    assert (nested_outputs(story.calls[0]), story.tokens) == (["one"], (10, 1))


def test_a_subagent_that_nothing_started_still_counts(tmp_path):
    embedded = [trajectory(*HELPER, trajectory_id="h-1")]
    story = parse(tmp_path, user("Go"), agent("Done"), subagent_trajectories=embedded)
    assert (story.stats["toolCalls"], story.tokens, story.prompts) == (1, (10, 1), ["Go"])


def test_inline_subagents_that_ran_at_once_are_told_apart(tmp_path):
    def inline(name, step):
        return step | {"extra": {"is_sidechain": True, "agent_id": name}}

    def work(output):
        return agent("", [call(output, "Bash")], [result(output, output)])

    spawns = [call("a", "Agent", prompt="Left"), call("b", "Agent", prompt="Right")]
    story = parse(
        tmp_path,
        user("Go"),
        agent("", spawns, [result("a", "A"), result("b", "B")]),
        *(inline("r", user("Right")), inline("l", user("Left"))),
        *(inline("l", work("left")), inline("r", work("right"))),
        by="claude-code",
    )
    assert [nested_outputs(it) for it in story.calls] == [["left"], ["right"]]
    assert story.prompts == ["Go"]


@pytest.mark.parametrize("name", ["gone.json", "../outside.json", "https://example.com/a.json"])
def test_a_linked_file_that_cannot_be_read_is_announced(tmp_path, name):
    write(tmp_path / "outside.json", trajectory(*HELPER))
    steps = user("Go"), system("Helped", reference(trajectory_path=name))
    story = parse(tmp_path / "run", *steps, continued_trajectory_ref="next.json")
    assert story.stats["toolCalls"] == 0
    assert [text.rpartition(": ")[2] for _, text in story.notices[1:]] == [name, "next.json"]
    warning = f"2 linked files could not be read or counted, starting with {name}"
    assert warning in run("stats", tmp_path / "run" / "trajectory.json").stderr.decode()


def test_continuations_are_read_once_even_in_a_circle(tmp_path):
    second = trajectory(agent("Two", tokens=(2, 2)), continued_trajectory_ref="trajectory.json")
    write(tmp_path / "next.json", second)
    story = parse(
        tmp_path, user("Go"), agent("One", tokens=(1, 1)), continued_trajectory_ref="next.json"
    )
    assert (story.replies, story.tokens, story.problems) == (["One", "Two"], (3, 3), [])


@pytest.mark.parametrize("session", [None, "SESSION", "0c5e1f4a-7b1d-4c2e-9a3f-5d6e7f8a9b0c"])
def test_trials_are_separate_runs_whatever_their_session_id(tmp_path, monkeypatch, session):
    document = trajectory(user("Go"), agent("Done", tokens=(10, 1)), session_id=session)
    for trial in ("monday/sort__a", "tuesday/sort__a", "tuesday/sort__b/steps/build"):
        write(tmp_path / "jobs" / trial / "agent" / "trajectory.json", document)
    monkeypatch.chdir(tmp_path)
    titles = sorted(row["title"] for row in run_json("status")[0]["traces"])
    assert titles == ["sort__a", "sort__a", "sort__b / build"]
    assert run_json("usage")[0]["totals"]["totalTokens"] == 33


def test_loose_files_with_a_constant_session_id_are_separate(tmp_path):
    document = trajectory(user("Go"), session_id="NORMALIZED_SESSION_ID")
    paths = [write(tmp_path / name / "out.json", document) for name in "ab"]
    assert len({parse_file(path).stats["issueId"] for path in paths}) == 2


def test_a_trial_is_one_run_beside_its_parts_and_the_agent_s_own_transcript(tmp_path):
    folder = tmp_path / "job" / "trial" / "agent"
    shutil.copytree(FIXTURES / "atif" / "summarized", folder)
    for place in (folder, folder / "sessions"):
        place.mkdir(exist_ok=True)
        shutil.copy(FIXTURES / "codex" / "rollout-no-turn-events.jsonl", place)
    assert [it.path for it in runs_in([tmp_path]).values()] == [str(folder / "trajectory.json")]


def test_a_server_follows_rewrites_and_a_continuation(tmp_path, start_server):
    def replies():
        events = server.get(f"/api/v1/tickets/{run_id}/events?{token}").json()["events"]
        return [it["text"] for it in events if it.get("role") == "agent"]

    path = write(tmp_path / "job/trial/agent/trajectory.json", trajectory(user("Go"), agent("1")))
    run_id, server = parse_file(path).stats["issueId"], start_server("view", path)
    token = urlsplit(server.link).query
    assert replies() == ["1"]
    write(path, trajectory(user("Go"), agent("1"), agent("2"), continued_trajectory_ref="b.json"))
    eventually(lambda: replies() == ["1", "2"])
    write(path.with_name("b.json"), trajectory(agent("3")))
    eventually(lambda: replies() == ["1", "2", "3"])


def test_an_export_never_replaces_a_linked_file(tmp_path):
    folder = shutil.copytree(FIXTURES / "atif" / "summarized", tmp_path / "run")
    linked = folder / "trajectory.cont-1.json"
    done = run("export", folder / "trajectory.json", "--format", "atif", "-o", linked)
    assert "is an input of this export" in done.stderr.decode()


def test_a_jobs_folder_that_is_not_harbor_s_is_left_alone(tmp_path, monkeypatch):
    folder = tmp_path / "jobs" / "nightly" / "logs"
    write(folder / "out.json", trajectory(user("Go")))
    shutil.copy(FIXTURES / "codex" / "rollout-no-turn-events.jsonl", folder)
    monkeypatch.chdir(tmp_path)
    assert tmp_path / "jobs" not in user_folders()
    assert run_json("status")[0]["traces"] == []
    assert re.search(r"atifTranscripts +none found", run("doctor", "--port", "0").stdout.decode())
    assert len(run_json("status", "jobs")[0]["traces"]) == 2


def test_a_job_is_watched_before_its_first_trajectory(tmp_path, monkeypatch):
    trial = tmp_path / "jobs" / "nightly" / "sort__a"
    (trial / "verifier").mkdir(parents=True)
    (trial / "config.json").write_text("{}")
    monkeypatch.chdir(tmp_path)
    assert tmp_path / "jobs" in user_folders()
