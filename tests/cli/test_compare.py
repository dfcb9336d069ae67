"""`traceviz compare`, and the page's route."""

import json
from datetime import timedelta

import pytest
from click.testing import CliRunner
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from tests.support import lines
from tests.support.lines import START, append, call, done, edit, notify, prompt, result, under
from tests.support.places import SAMPLES
from tests.support.processes import run, run_json
from traceviz import create_app
from traceviz.cli.compare import compare


def ran(*commands, status="completed", **fields):
    updates = []
    for number, command in enumerate(commands):
        call_id = f"{command}-{number}"
        updates += [call(call_id, command, **fields), result(call_id, "Error: no", status)]
    return updates


def cost(amount, currency):
    return notify("usage_update", used=1, size=100, cost={"amount": amount, "currency": currency})


@pytest.fixture
def write(tmp_path):
    def write(issue, *updates, workspace="/w", goal="Fix it", usage=None, start=START, **about):
        opening = [lines.prepared(workspace), prompt(goal, traceviz={"version": 1, **about})]
        path = tmp_path / issue / "trace.jsonl"
        return append(path, [*opening, *updates, done(usage=usage)], issue, start)

    return write


def printed(*arguments):
    outcome = CliRunner().invoke(compare, list(map(str, arguments)), catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome.stdout


def compared(*arguments):
    return json.loads(printed(*arguments, "--json"))


def test_each_figure_has_its_change_and_unknown_stays_unknown(write):
    a = write("A", *ran("ls"), cost(1, "USD"), usage=lines.tokens(90, 10))
    b = write("B", *ran("ls", "pwd", "date"), cost(2, "EUR"))
    figures = compared(a, b)["figures"]
    assert figures["toolCalls"] == {"a": 1, "b": 3, "change": 2}
    assert figures["totalTokens"] == {"a": 100, "b": None, "change": None}
    assert figures["cost"] == {"a": 1, "b": 2, "change": None}
    rows = [" ".join(row.split()) for row in printed(a, b).splitlines()]
    assert {"Tool calls 1 3 +2", "Tokens 100 not recorded unknown"} <= set(rows)


def test_workspaces_ids_times_and_subagents_do_not_part_runs(write):
    def work(folder, issue, job, day, shell):
        read = {"file_path": f"{folder}/a.py", "description": day}
        return [
            *ran(f"cd {folder} && make", f"git switch -c fix/{issue}", "cat RUN-1.md", name=shell),
            *ran(f"jobs {job * 8}-0000-4000-8000-{job * 12} --since {day}T10:00:00Z"),
            call("r", name="Read", kind="read", rawInput=read),
            under("r", call("child", f"echo {shell}")),
            edit("e", f"{folder}/a.py", "1", "2"),
        ]

    one, two = "/tmp/one", "/srv/RUN-2"
    a = write("RUN-1", *work(one, "RUN-1", "a", "2026-01-01", "Bash"), workspace=one)
    later = START + timedelta(days=1)
    b = write("RUN-2", *work(two, "RUN-2", "b", "2026-02-02", "sh"), workspace=two, start=later)
    divergence = compared(a, b)["divergence"]
    assert (divergence["kind"], divergence["sharedActions"]) == ("same", 6)


@pytest.mark.parametrize(
    ("one", "other"),
    [("cat /tmp/a.py", "cat /tmp/b.py"), ("sleep 5s", "sleep 9s"), ("ls /work", "ls .ork")],
)
def test_different_commands_part_runs(write, one, other):
    a, b = write("A", *ran("ls", one)), write("B", lines.say("Hm"), *ran("ls", other))
    divergence = compared(a, b)["divergence"]
    assert (divergence["kind"], divergence["sharedActions"]) == ("parted", 1)
    assert [(divergence[side]["event"], divergence[side]["label"]) for side in "ab"] == [
        ("3", one),
        ("4", other),
    ]


def test_two_edits_to_one_file_show_how_they_differ(write):
    a, b = (write(name, edit("e", "/w/a.py", "x" * 900, f"y = {name}")) for name in "AB")
    divergence = compared(a, b)["divergence"]
    assert [divergence[side]["difference"][-5:] for side in "ab"] == ["y = A", "y = B"]


def test_one_run_may_merely_go_on(write):
    short, long, idle = write("A", *ran("ls")), write("B", *ran("ls", "make")), write("C")
    assert "A ends after 1 action, and B goes on.\n  B, event 3: make" in printed(short, long)
    assert compared(long, idle)["divergence"]["kind"] == "a_goes_on"
    assert compared(idle, idle)["divergence"]["kind"] == "no_actions"


def test_findings_that_both_have_are_only_counted(write):
    a = write("A", *ran(*["./sync /w/db"] * 5, status="failed"))
    loops = ran(*["./sync /x/db"] * 4, *["./upload"] * 4, status="failed")
    findings = compared(a, write("B", *loops, workspace="/x"))["findings"]
    assert (findings["onlyA"], findings["shared"]) == ([], 1)
    assert [(each["kind"], each["subject"]) for each in findings["onlyB"]] == [("loop", "./upload")]


def test_trace_text_cannot_drive_the_terminal(write, tmp_path):
    hostile = "x\x1b[2J\x9b\u202e\ud800"
    a = write("A", *ran(*[hostile] * 4, status="failed"), goal=hostile, model=hostile)
    for arguments in ([a, write("B", *ran("ls"))], [tmp_path, "--by", "model"]):
        assert printed(*arguments).replace("\n", "").isprintable()
        assert compared(*arguments)


def test_medians_leave_out_unknown_figures_and_unreadable_runs(write, tmp_path):
    write("A", *ran("a"), cost(1, "USD"), usage=lines.tokens(90, 10), model="big")
    write("B", *ran("a", "b"), cost(1, "EUR"), usage=lines.tokens(290, 10), model="big")
    write("C", *ran(*"abcdefghi"), model="big")
    write("D")
    write("E").write_text("not a trace\n")
    write("F").write_text("")
    report = compared(tmp_path, "--by", "model")
    big, unknown = report["groups"]
    assert [(each["name"], each["count"]) for each in (big, unknown)] == [("big", 3), (None, 1)]
    assert [big["medians"][name] for name in ("toolCalls", "totalTokens", "cost")] == [2, 200, None]
    assert (big["measured"]["totalTokens"], unknown["medians"]["totalTokens"]) == (2, None)
    assert report["unreadable"] == ["E", "F"]
    text = printed(tmp_path, "--by", "model")
    assert all(part in text for part in ("200 (n=2)", "(unknown model)", "2 unreadable runs"))


def test_a_goal_is_the_whole_first_prompt_and_an_agent_has_no_version(write, tmp_path):
    preamble = "Follow the rules. " * 30
    write("A", goal=f"{preamble}Fix /w/a.py", agent="one")
    write("B", goal=f"{preamble}Fix /x/a.py", workspace="/x", agent="two 2.1.9")
    write("C", goal=f"{preamble}Fix /w/b.py", agent="two")
    for by, expected in (("goal", [("a.py", 2), ("b.py", 1)]), ("agent", [("two", 2), ("one", 1)])):
        groups = compared(tmp_path, "--by", by)["groups"]
        assert [(each["name"][-4:], each["count"]) for each in groups] == expected
    rows = printed(tmp_path, "--by", "goal").splitlines()
    assert ("Fix a.py" in rows[1], "Fix b.py" in rows[2]) == (True, True)


@pytest.mark.parametrize(
    "arguments", ["a", "a b", "- -", "a b --view --json", "a --by goal", ". --by goal"]
)
def test_a_mistake_is_one_line(tmp_path, arguments):
    finished = run("compare", *arguments.split(), cwd=tmp_path)
    assert finished.returncode != 0
    assert (finished.stdout, len(finished.stderr.splitlines())) == (b"", 1)


def test_two_files_of_one_issue_are_viewed(tmp_path, start_server):
    a, b = (append(tmp_path / f"{name}.jsonl", [prompt(), *ran(name)]) for name in ("ls", "make"))
    server = start_server("compare", a, b, "--view")
    page = server.get(server.link).text
    assert all(part in page for part in ("<code>ls</code>", "<code>make</code>", "T-1%2B?event=2"))


def test_runs_named_by_their_ids_are_viewed_behind_a_token(private_home, start_server):
    append(private_home / ".traceviz/issues/A/trace.jsonl", [prompt(), *ran("ls")])
    server = start_server("compare", "A", "A", "--view")
    assert "?token=" in server.link
    assert server.get("/compare?a=A&b=A").status_code == 401


def test_an_estimated_cost_is_compared():
    [comparison] = run_json("compare", SAMPLES / "SHOP-231", SAMPLES / "SHOP-212")
    cost = comparison["figures"]["costUsd"]
    assert (round(cost["a"], 2), cost["b"]) == (0.23, None)


def test_the_page_works_under_a_prefix_and_says_what_is_wrong(write, tmp_path):
    write("A", *ran("ls"))
    write("bad").write_text("not a trace\n")
    app = Starlette(routes=[Mount("/in", create_app(tmp_path, poll=True))])
    with TestClient(app, base_url="http://localhost") as client:
        page = client.get("/in/compare?a=A&b=A").text
        assert "They never part" in page
        assert 'href="/' not in page
        answers = [client.get(f"/in/compare?a=A&b={other}") for other in ("", "<i>", "bad")]
    assert [answer.status_code for answer in answers] == [400, 404, 422]
    assert "no trace with the id &lt;i&gt;" in answers[1].text
