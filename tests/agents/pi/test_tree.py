"""Branches, forks and the formats before the tree."""

import pytest

from tests.agents.pi import entries as pi
from tests.agents.pi.entries import assistant, call, chained, header, result, user, write
from tests.support.parsing import parse_file
from tests.support.processes import run_json
from tests.support.stories import story

ONE = [user("One"), assistant("1")]
TWO = [user("Two"), assistant("2")]
PARENT_NAME = f"2026-03-02T09-00-00-000Z_{pi.SESSION_ID}.jsonl"
FORK_ID = "019c0000-0000-7000-8000-0000000000f2"


def undone(told):
    return [turn.get("undone", False) for turn in told.of_kind("turn_started")]


def test_going_back_undoes_turns_that_still_count(tell):
    told = tell(*ONE, *TWO, user("Three") | {"after": 2}, assistant("3"))
    assert undone(told) == [False, True, False]
    assert told.notices == [("notice", "The user undid 1 turn")]
    assert told.tokens == (300, 30)


def test_a_new_root_undoes_everything(tell):
    assert undone(tell(*ONE, *TWO, user("Anew") | {"after": 0})) == [True, True, False]


def test_returning_to_a_branch_restores_its_turns(tell):
    other = [user("Three") | {"after": 2}, assistant("3")]
    told = tell(*ONE, *TWO, *other, user("Four") | {"after": 4}, assistant("4"))
    assert undone(told) == [False, False, True, False]


def test_going_back_within_a_turn_undoes_none(tell):
    work = [user("Look"), assistant(call("a", "ls")), result("a", "ls", "x"), assistant("x")]
    told = tell(*work, user("Shorter") | {"after": 3})
    assert undone(told) == [False, False]
    assert told.notices == [("notice", "The user went back to an earlier point")]


def test_a_parent_that_is_missing_undoes_nothing(tell):
    assert undone(tell(*ONE, user("Two") | {"after": 99})) == [False, False]


def test_an_entry_that_is_written_twice_counts_once(path):
    assert story(write(path, [header(), *chained(ONE)] * 2)).tokens == (100, 10)


def fork(key="parentSession", folder="/home/kim/sessions/"):
    own = chained([user("Other") | {"after": 2}, assistant("o")], 51)
    return [header(100, id=FORK_ID, **{key: folder + PARENT_NAME}), *chained(ONE), *own]


@pytest.mark.parametrize("folder", ["/home/kim/sessions/", "C:\\Users\\kim\\sessions\\"])
def test_a_fork_has_only_its_own_work(path, folder):
    told = story(write(path, fork(folder=folder)))
    assert (told.prompts, told.tokens) == (["Other"], (100, 10))
    assert (told.stats["forkedFrom"], told.stats["durationMs"]) == (pi.SESSION_ID, 4000)


def test_a_fork_in_format_1_is_told_by_its_messages_own_times(path):
    records = [it | {"timestamp": pi.iso(100)} for it in pi.in_format_1(fork("branchedFrom"))]
    assert story(write(path, records)).prompts == ["Other"]


def test_entries_older_than_the_header_are_no_copies_without_a_parent(path):
    told = parse_file(write(path, pi.in_format_1([header(4), *chained(ONE)])))
    assert (told.prompts, told.stats["durationMs"]) == (["One"], 2000)


def test_a_fork_counts_once_in_the_history(private_home):
    folder = private_home / ".pi/agent/sessions/--work-shop--"
    write(folder / PARENT_NAME, [header(), *chained([*ONE, *TWO])])
    write(folder / f"2026-03-02T09-01-40-000Z_{FORK_ID}.jsonl", fork())
    [status] = run_json("status")
    parents = {row["issueId"]: row["forkedFrom"] for row in status["traces"]}
    assert parents == {pi.SESSION_ID: None, FORK_ID: pi.SESSION_ID}
    totals = run_json("usage")[0]["totals"]
    assert (totals["totalTokens"], totals["costUsd"]) == (330, pytest.approx(0.003))
