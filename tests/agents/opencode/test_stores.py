"""OpenCode's database and its older folder: finding, listing and following their sessions."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.corpus import in_corpus
from tests.support.opencode import History, shop_history
from tests.support.parsing import parse_file
from tests.support.processes import run, run_json
from traceviz.agents.opencode.agent import AGENT


@pytest.fixture(params=["opencode.db", "storage"])
def write(request, tmp_path):
    """Write a history, or some of its writes, to a store of each kind."""
    method = History.to_storage if request.param == "storage" else History.to_database
    return lambda history, *span: method(history, tmp_path / request.param, *span)


@pytest.fixture
def data_folder(private_home):
    (folder := private_home / ".local/share/opencode").mkdir(parents=True)
    return folder


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def listed():
    return [it["issueId"] for it in run_json("status")[0]["traces"]]


def with_parallel_subagents():
    history = History()
    main = history.session()
    main.prompt("Look in two places")
    request = main.request().say("Asking.")
    calls = [request.call("task", {"prompt": it}, sessionId=f"ses_{it}") for it in "ab"]
    helpers = [history.session(f"ses_{it}", parentID="ses_main") for it in "ab"]
    slow = helpers[0].request()
    waiting = slow.call("bash", {"command": "make"})
    helpers[1].run("read", {"filePath": "b"})
    main.prompt("And a third")
    helpers[1].answer()
    request.end(calls[1])
    slow.end(waiting, exit=0).finish()
    request.end(calls[0]).finish()
    main.answer()
    return history


@pytest.mark.parametrize("history", [shop_history(), with_parallel_subagents()])
def test_each_write_is_noticed_and_only_adds_records(write, history, tmp_path):
    store = AGENT.store_at(str(write(history, 0, 1)))
    records, states, revisions = [], [], []
    for number in range(1, len(history.writes)):
        # Two writes can be too close for the file system's clock.
        for path in tmp_path.rglob("*"):
            os.utime(path, ns=(0, path.stat().st_mtime_ns - 10**9))
        states.append(store.state())
        revisions.append(store.sessions()[0].revision)
        write(history, number, number + 1)
        [session] = store.sessions()
        assert store.state() != states[-1]
        assert session.revision != revisions[-1]
        earlier, records = records, list(store.records("ses_main"))
        assert records[: len(earlier)] == earlier
    assert records[-1]["opencode"] in ("aborted", "finished")


def test_both_stores_tell_the_same_story(tmp_path):
    history = shop_history()
    stores = history.to_database(tmp_path / "opencode.db"), history.to_storage(tmp_path / "storage")
    one, other = (parse_file(f"{it}#ses_main").events for it in stores)
    assert one == other
    assert len(one) == 13


def test_a_store_gives_the_sum_of_its_sessions_and_of_those_whose_parent_is_gone(write):
    history = History()
    for name, parent in [("a", "none"), ("b", "a"), ("c", "b"), ("d", "e"), ("e", "d")]:
        history.session(f"ses_{name}", parentID=f"ses_{parent}").answer()
    path = write(history)
    assert [it.head.id for it in AGENT.store_at(str(path)).sessions()] == ["ses_a", "ses_d"]
    told = parse_file(path)
    assert (told.tokens, told.stats["costUsd"]) == ((5500, 100), 0.005)


def test_a_change_to_one_session_leaves_the_revision_of_another(write):
    history = History()
    old, new = history.session("ses_old"), history.session("ses_new")
    old.answer()
    store, written = AGENT.store_at(str(write(history))), len(history.writes)
    before = store.sessions()
    new.answer()
    write(history, written)
    assert [a == b for a, b in zip(before, store.sessions(), strict=True)] == [True, False]


@pytest.mark.parametrize(("table", "lost_calls"), [("message", 0), ("part", 1)])
def test_bad_json_is_announced_and_costs_only_itself(write, table, lost_calls):
    history = shop_history()
    read = next(data for _, _, data in history.writes if data.get("tool") == "read")
    bad, path = read["id" if table == "part" else "messageID"], write(history)
    if path.is_dir():
        next(path.glob(f"{table}/*/{bad}.json")).write_text('{"a": ')
    else:
        execute(path, f"UPDATE {table} SET data = '{{\"a\": ' WHERE id = '{bad}'")
    told = parse_file(path)
    assert (told.stats["toolCalls"], told.stats["unreadableLines"]) == (7 - lost_calls, 1)
    assert f"{bad}: cut off" in told.problems[0]


def test_missing_and_unknown_columns_cost_nothing_else(tmp_path):
    path = shop_history().to_database(tmp_path / "opencode.db")
    before = parse_file(path).events
    execute(
        path,
        """DROP INDEX message_by_session; DROP INDEX part_by_session;
        ALTER TABLE session DROP revert; ALTER TABLE session DROP time_updated;
        ALTER TABLE message DROP time_created; ALTER TABLE part DROP time_updated;
        ALTER TABLE part DROP session_id; ALTER TABLE part ADD colour DEFAULT 'red';""",
    )
    assert parse_file(path).events == before


def test_a_session_in_both_stores_is_one_run(data_folder):
    history = shop_history()
    history.to_database(data_folder / "opencode.db")
    history.to_storage(data_folder / "storage", 0, 20)
    assert listed() == ["ses_main"]
    assert run_json("stats", "ses_main")[0]["toolCalls"] == 7
    assert run_json("usage")[0]["totals"]["totalTokens"] == 7 * 1120


def test_the_checkouts_in_the_data_folder_are_not_searched(data_folder):
    (checkout := data_folder / "worktree/shop").mkdir(parents=True)
    shop_history().to_export(checkout / "example.json")
    assert listed() == []


@pytest.mark.parametrize(
    ("variable", "value", "place"),
    [
        ("XDG_DATA_HOME", "{tmp}", "{tmp}/opencode/opencode-dev.db"),
        ("OPENCODE_DB", "{tmp}/mine.sqlite", "{tmp}/mine.sqlite"),
        ("OPENCODE_DB", "mine.db", "{data}/mine.db"),
        ("OPENCODE_DB", "opencode.db", "{data}/opencode.db"),
    ],
)
def test_its_variables_move_the_database(
    data_folder, tmp_path, monkeypatch, variable, value, place
):
    (tmp_path / "opencode").mkdir()
    shop_history().to_database(place.format(tmp=tmp_path, data=data_folder))
    monkeypatch.setenv(variable, value.format(tmp=tmp_path))
    assert listed() == ["ses_main"]


def test_what_only_has_a_like_name_is_no_store(tmp_path):
    (tmp_path / "storage/session/web").mkdir(parents=True)
    execute(tmp_path / "other.db", "CREATE TABLE session (id)")
    assert [AGENT.store_at(str(it)) for it in tmp_path.iterdir()] == [None, None]


@pytest.mark.parametrize("path", [in_corpus("opencode/expected-sessions.json")])
def test_each_real_session_has_its_figures(path, tmp_path):
    shutil.copytree(path.parent, tmp_path / "opencode")
    for name, sessions in json.loads(path.read_bytes()).items():
        assert [it.head.id for it in AGENT.store_at(f"{tmp_path}/{name}").sessions()] == [*sessions]
        for session_id, expected in sessions.items():
            stats = parse_file(f"{tmp_path}/{name}#{session_id}").stats
            usage = {key: stats["tokenUsage"][key] for key in expected["tokenUsage"]}
            assert {key: stats[key] for key in expected} | {"tokenUsage": usage} == expected


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_long_output_is_searched_where_it_was_saved(data_folder, tmp_path, is_linked):
    (saved := data_folder / "tool-output/tool_1a").parent.mkdir()
    (tmp_path / "whole" if is_linked else saved).write_text("start\nwombat\nend")
    if is_linked:
        saved.symlink_to(tmp_path / "whole")
    session = (history := History()).session()
    session.prompt("Go")
    preview = f"...output truncated...\n\nFull output saved to: {saved}\n\nend"
    session.run("bash", {"command": "make"}, preview)
    history.to_database(data_folder / "opencode.db")
    found = json.loads(run("search", "wombat", "--json").stdout)["runs"]
    assert [it["issueId"] for it in found] == ([] if is_linked else ["ses_main"])


def with_late_writes():
    """A text is written after its call has begun, and tokens after another agent has gone on."""
    history = History()
    main = history.session()
    main.prompt("Look")
    request = main.request()
    said = request.part({"type": "text", "text": "", "time": {"start": history.now}})
    calls = [request.call("task", {"prompt": it}, sessionId=f"ses_{it}") for it in "ab"]
    first = history.session("ses_a", parentID="ses_main").request()
    request.part(said | {"text": "Asking.", "time": said["time"] | {"end": history.now}})
    second = history.session("ses_b", parentID="ses_main").request()
    first.say("Seen")
    second.say("Not seen")
    first.finish("stop")
    second.finish("stop")
    request.end(calls[0]).end(calls[1]).finish()
    main.answer()
    return history


def test_what_is_written_late_does_not_come_before_what_was_read(write, monkeypatch):
    history, records = with_late_writes(), []
    for number, (_, now, _) in enumerate(history.writes):
        monkeypatch.setattr("traceviz.agents.opencode.records.time_ns", lambda at=now: at * 10**6)
        store = AGENT.store_at(str(write(history, number, number + 1)))
        earlier, records = records, list(store.records("ses_main"))
        assert records[: len(earlier)] == earlier
    assert [it["opencode"] for it in records[2:5]] == ["text", "call", "call"]
    assert [it["opencode"] for it in records].count("usage") == 4


def test_nothing_stays_held_back_if_opencode_was_killed(write):
    history = with_late_writes()
    asked = next(n for n, it in enumerate(history.writes) if it[2].get("text") == "Asking.")
    assert len(parse_file(f"{write(history, 0, asked)}#ses_main").calls) == 2
