"""What `status` and the JSON routes say of each run."""

import os
import time

import pytest

from tests.redaction.planted import GITHUB_TOKEN
from tests.support import claude
from tests.support.fleets import write
from tests.support.lines import append, call, done, exited, line, prompt, result, say, tokens, under
from tests.support.processes import eventually, run, run_json
from tests.support.runs import sh, steps, stuck_rounds

ASKS = line("runtime", {"label": "session/request_permission", "content": "rm -rf build"})
LOOP = stuck_rounds(5, took=1)


def status(folder, *flags):
    return run_json("status", folder, *flags)[0]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "traces"
    write(folder, "done", [prompt("Old work"), say("ok"), done(usage=tokens(900, 100))], 300)
    write(folder, "failed", [prompt(), *sh("make", "error: no", 2), exited()], 200)
    write(folder, "busy", [prompt("New work"), say("ok", envelope={"usage": tokens(50, 10)})])
    write(folder, "silent", [prompt(), call("c", "pytest")], 250)
    write(folder, "looping", [prompt(), *LOOP])
    write(folder, "stale", [prompt(), call("c", "pytest")], 7 * 3600)
    append(folder / "junk" / "trace.jsonl", []).write_bytes(b"\0\1")
    os.utime(folder / "junk" / "trace.jsonl", (0, 1))
    return folder


def test_those_that_need_attention_come_first(folder):
    told = status(folder)
    rows = [
        (it["issueId"], it["status"], (it["attention"] or {}).get("kind")) for it in told["traces"]
    ]
    assert rows == [
        ("looping", "running", "loop"),
        ("silent", "running", "silent"),
        ("busy", "running", None),
        ("failed", "failed", None),
        ("done", "completed", None),
        ("stale", "stale", None),
        ("junk", "unreadable", None),
    ]
    assert told["totals"] == {
        "traces": 7,
        "running": 3,
        "attention": 2,
        "failed": 1,
        "completed": 1,
        "cancelled": 0,
        "stale": 1,
        "idle": 0,
        "unreadable": 1,
        "reading": 0,
        "tokens": 1060,
        "tokensPerMinute": 60,
    }
    looping, silent, _, failed, *_, junk = told["traces"]
    assert "`pytest tests/test_checkout.py` failed 5 times" in looping["attention"]["reason"]
    assert silent["attention"]["reason"] == "No line for 4 min, waiting on `pytest`."
    assert (silent["activity"], silent["eventId"]) == ("running `pytest` for 4 min", "2")
    assert (failed["errors"], failed["tokens"], junk["turns"]) == (2, None, None)


def test_the_server_says_the_same(folder, start_server):
    def timeless(rows):
        return [row | {"ageMs": None} for row in rows]

    told, server = status(folder), start_server("serve", folder)
    overview = eventually(
        lambda: (it := server.get("/api/v1/overview").json())["totals"]["reading"] == 0 and it
    )
    assert overview["totals"] == told["totals"]
    assert timeless(overview["attention"]) == timeless(told["traces"][:2])
    assert timeless(server.get("/api/v1/traces").json()["traces"]) == timeless(told["traces"])


@pytest.mark.parametrize(
    ("updates", "awaited"),
    [
        ([say("Hm")], "the model"),
        ([call("c", "rm -rf build"), ASKS, result("c"), call("d", "make")], "`make`"),
        ([call("task", name="Agent"), under("task", call("c", "sleep 999"))], "`sleep 999`"),
        ([call("c", name="Read", kind="read", rawInput={"path": "a.py"})], "Read `a.py`"),
        ([call("c", f"login {GITHUB_TOKEN}")], "`login [REDACTED:github-token]`"),
    ],
)
def test_silence_names_what_is_waited_on(tmp_path, updates, awaited):
    write(tmp_path, "A", [prompt(), *updates], 200)
    [row] = status(tmp_path)["traces"]
    assert row["attention"]["reason"] == f"No line for 3 min, waiting on {awaited}."


@pytest.mark.parametrize("ago_s", [0, 200])
@pytest.mark.parametrize(
    ("updates", "awaited"),
    [
        ([call("c", "rm -rf build"), ASKS], "permission for `rm -rf build`"),
        (
            [call("c", "ls"), line("notice", {"sort": "permission", "text": "Asked: Bash"})],
            "permission for `ls`",
        ),
        ([line("turn_input_required", "Which branch?")], "an answer to `Which branch?`"),
        ([call("c", name="ExitPlanMode")], "approval of a plan"),
    ],
)
def test_a_wait_for_a_person_is_flagged_at_once_and_is_no_silence(
    tmp_path, updates, awaited, ago_s
):
    write(tmp_path, "A", [prompt(), *updates], ago_s)
    need = status(tmp_path)["traces"][0]["attention"]
    assert (need["kind"], need["reason"]) == ("waiting", f"Waiting on {awaited}.")


def test_how_long_is_silence_can_be_set(tmp_path):
    write(tmp_path, "A", [prompt(), call("c")], 200)
    assert status(tmp_path, "--silent-after", "10m")["totals"]["attention"] == 0
    assert status(tmp_path, "--silent-after", "150")["totals"]["attention"] == 1
    assert b"is not a duration above zero" in run("status", "--silent-after", "nan").stderr


def test_a_clock_that_runs_ahead_does_not_hide_silence(tmp_path):
    os.utime(write(tmp_path, "A", [prompt(), call("c")], -86_400), (0, time.time() - 200))
    assert status(tmp_path)["traces"][0]["attention"]["kind"] == "silent"


def test_a_file_that_grows_is_not_silent_though_its_clock_is_behind(tmp_path, start_server):
    write(tmp_path, "A", [prompt()], 300)
    server = start_server("serve", tmp_path)
    eventually(lambda: server.get("/api/v1/overview").json()["totals"]["attention"] == 1)
    eventually(
        lambda: (
            write(tmp_path, "A", [say("More")], 300)
            and server.get("/api/v1/overview").json()["totals"]["attention"] == 0
        )
    )


@pytest.mark.parametrize("place", [f"{claude.SESSION}/subagents/agent-a.jsonl", "agent-a.jsonl"])
def test_a_subagents_file_counts_whenever_it_comes_or_goes(tmp_path, start_server, place):
    claude.write(tmp_path / f"{claude.SESSION}.jsonl", [claude.user("Go"), claude.assistant("Ok")])
    server = start_server("serve", tmp_path)

    def agree_on(count):
        eventually(lambda: server.get("/api/v1/overview").json()["totals"]["tokens"] == count)
        assert status(tmp_path)["totals"]["tokens"] == count

    agree_on(15)
    work = claude.of_agent("a", claude.user("Look"), claude.assistant("Seen"))
    child = claude.write(tmp_path / place, work)
    agree_on(30)
    child.unlink()
    agree_on(15)


@pytest.mark.parametrize(
    "after",
    [sh("pytest tests/test_checkout.py", "12 passed"), [done()], [done(), prompt("Other")]],
    ids=["mended", "ended", "a new turn"],
)
def test_a_loop_that_is_over_needs_no_attention(tmp_path, after):
    write(tmp_path, "A", [prompt(), *LOOP, *after])
    assert status(tmp_path)["totals"]["attention"] == 0


def test_a_chat_that_has_answered_is_not_silent(private_home):
    path = private_home / ".claude/projects/-work-shop" / f"{claude.SESSION}.jsonl"
    claude.write(path, [claude.user("Hello"), claude.assistant("Hi")])
    [row] = run_json("status")[0]["traces"]
    assert (row["status"], row["attention"], row["activity"]) == ("completed", None, "said: Hi")


def test_a_missing_folder_is_named(tmp_path):
    finished = run("status", tmp_path / "none")
    assert (finished.returncode, finished.stderr.endswith(b"none does not exist\n")) == (1, True)


def test_traces_are_paged_searched_sorted_and_filtered(tmp_path, start_server):
    for number in range(205):
        updates = [prompt(f"Job {number}"), done(usage=tokens(number % 7 + 1, 0))]
        write(tmp_path, f"T{number}", updates[: 1 if number == 9 else 2], 1000 * number)
    server = start_server("serve", tmp_path)
    eventually(lambda: server.get("/api/v1/overview").json()["totals"]["reading"] == 0)

    def ids(**parameters):
        return [
            it["issueId"] for it in server.get("/api/v1/traces", params=parameters).json()["traces"]
        ]

    assert (len(ids()), len(ids(limit=999)), ids(offset=203)) == (20, 200, ["T203", "T204"])
    assert ids(q="JOB 20", limit=3) == ["T20", "T120", "T200"]
    assert ids(status="attention") == ids(status="running") == ["T9"]
    assert ids(sort="tokens", order="desc", limit=2) == ["T6", "T13"]
    assert ids(sort="tokens", offset=204) == ["T9"]
    for bad in ({"sort": "size"}, {"limit": "-1"}, {"status": "x"}, {"q": "x" * 1001}):
        assert server.get("/api/v1/traces", params=bad).status_code == 400


def test_the_feed_merges_all_runs_newest_first(tmp_path, start_server):
    task = call("task", name="Agent", kind="think", rawInput={"description": "Look around"})
    write(tmp_path, "A", [prompt(), task, under("task", say("Hm")), 60, result("task")], 10)
    write(tmp_path, "B", [prompt(), *steps(sh(f"ls {n}") for n in range(300))], 1000)
    write(tmp_path, "C", [prompt(), *sh("make", "a\nerror: no rule\nb", 2), done()], 30)
    server = start_server("serve", tmp_path)
    eventually(lambda: server.get("/api/v1/overview").json()["totals"]["reading"] == 0)

    def feed(**parameters):
        return server.get("/api/v1/events/recent", params=parameters).json()["events"]

    times = [item["timestamp"] for item in feed()]
    assert (len(times), times) == (200, sorted(times, reverse=True))
    assert [(it["issueId"], it["eventId"], it["text"]) for it in feed(limit=3)] == [
        ("A", "2", "Agent `Look around`"),
        ("C", "3", "Turn 1 completed"),
        ("C", "2", "`make`: error: no rule"),
    ]
    assert [it["text"] for it in feed(tab="failures")] == ["`make`: error: no rule"]
    assert [(it["kind"], it["durationMs"]) for it in feed(tab="subagents")] == [
        ("subagent_stopped", 62_000),
        ("subagent_started", None),
    ]
    append(tmp_path / "B" / "trace.jsonl", sh("ls gone", "ls: gone: No such file", 2))
    eventually(lambda: feed(tab="failures")[0]["eventId"] == "302")
