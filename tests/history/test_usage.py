"""`traceviz usage`, over histories of a few runs."""

import json
import tarfile
from datetime import timedelta
from pathlib import Path
from uuid import UUID

import pytest

from tests.support import claude
from tests.support.lines import START, append, done, prompt
from tests.support.places import CORPUS
from tests.support.processes import run, run_json
from tests.support.spending import HAIKU, SONNET, charged, give_prices, reply, request
from traceviz.history.filters import Filters
from traceviz.history.history import History
from traceviz.history.usage import report
from traceviz.index.database import index_path

TEAM = CORPUS.parent / "history" / "home.tar.xz"


def session(number, *records, cwd="/work/shop", branch="main", **options):
    name = str(UUID(int=number))
    path = Path.home() / ".claude/projects/shop" / f"{name}.jsonl"
    records = [it | {"gitBranch": branch} for it in (claude.user("Go"), *records)]
    return claude.write(path, records, session=name, cwd=cwd, **options).stem


def trace(name, *updates):
    append(Path.home() / f".traceviz/issues/{name}/trace.jsonl", updates, name, START)


def rows(*options):
    [result] = run_json("usage", *options)
    return {row["key"]: (row["totalTokens"], row["costUsd"]) for row in result["rows"]}


@pytest.fixture
def mixed():
    session(1, reply(at="2026-02-28T12:00:00Z"), reply(model=SONNET, at="2026-03-02T12:00:00Z"))
    session(2, reply(200_000), reply(5, "odd"), cwd="/work/site", branch="fix")
    trace("untimed", *(it | {"timestamp": None} for it in (prompt(), request(7, None), done())))


@pytest.mark.parametrize(
    ("by", "keys"),
    [
        ("day", ["2026-02-28", "2026-03-02", "(no date)"]),
        ("week", ["2026-02-23", "2026-03-02", "(no date)"]),
        ("month", ["2026-02", "2026-03", "(no date)"]),
        ("project", ["/work/shop", "/work/site", "(no project)"]),
        ("branch", ["main", "fix", "(no branch)"]),
        ("model", [HAIKU, SONNET, "(no model)", "odd"]),
        ("agent", ["Claude Code", "(no agent)"]),
        ("run", [str(UUID(int=1)), str(UUID(int=2)), "untimed"]),
    ],
)
def test_rows_add_up_to_the_totals(mixed, monkeypatch, by, keys):
    monkeypatch.setenv("TZ", "UTC")
    [result] = run_json("usage", "--by", by)
    assert [row["key"] for row in result["rows"]] == keys
    for name, total in (("totalTokens", 400_012), ("costUsd", 0.6), ("unpricedTokens", 12)):
        assert result["totals"][name] == total
        assert sum(row[name] for row in result["rows"]) == pytest.approx(total)


def test_the_table_says_what_is_estimated_and_what_has_no_price(mixed):
    lines = run("usage", "--by", "model").stdout.decode().splitlines()
    assert lines[4].split() == ["odd", "1", "5", "0", "0", "0", "5", "no", "price"]
    assert lines[5].split()[-2:] == ["400,012", "$0.60+"]
    assert "an estimate at list prices" in lines[7]
    assert lines[8] == "The cost leaves out 12 tokens with no price: (no model) (7), odd (5)."


def test_times_and_models_select_requests(mixed):
    first = str(UUID(int=1))
    assert rows("--by", "run", "--until", "2026-03-01") == {first: (100_000, 0.1)}
    assert rows("--by", "run", "--model", "sonnet") == {first: (100_000, 0.3)}
    assert rows("--by", "model", "--since", "2026-03-01", "--project", "shop") == {
        SONNET: (100_000, 0.3)
    }
    assert b"leave out 7 tokens with no time" in run("usage", "--since", "2026-03-01").stdout


def test_days_are_the_user_s_through_daylight_saving(monkeypatch):
    # In New York, 8 March 2026 has 23 hours.
    times = "08T04:59:59.999", "08T05:00:00", "09T03:59:59", "09T04:00:00"
    session(1, *(reply(10**it, at=f"2026-03-{time}Z") for it, time in enumerate(times)))
    monkeypatch.setenv("TZ", "America/New_York")
    days = {key: tokens for key, (tokens, _) in rows().items()}
    assert days == {"2026-03-07": 1, "2026-03-08": 110, "2026-03-09": 1000}
    assert list(rows("--since", "2026-03-08", "--until", "2026-03-08")) == ["2026-03-08"]
    monkeypatch.setenv("TZ", "Asia/Kathmandu")
    assert [tokens for tokens, _ in rows().values()] == [11, 1100]


def test_a_time_beyond_the_calendar_has_no_date(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    session(1, reply(at="9999-12-31T23:00:00Z"))
    assert rows() == {"(no date)": (100_000, 0.1)}


@pytest.mark.parametrize("shared_id", ["msg_01AbCdEfGh23456789KlMn", "msg_1"])
def test_a_fork_s_copy_of_a_request_counts_for_its_parent(shared_id):
    parent = session(2, reply(id=shared_id), reply(1000))
    later = (START + timedelta(days=1)).isoformat()
    fork = session(1, reply(id=shared_id), reply(20, at=later), branch="fork")
    assert rows("--by", "run") == {parent: (101_000, 0.101), fork: (20, 0.00002)}
    assert rows("--by", "run", "--branch", "fork") == {fork: (20, 0.00002)}


def test_the_highest_count_of_a_shared_request_wins():
    for number, tokens in ((1, 1000), (2, 100_000)):
        session(number, reply(tokens, id="msg_01AbCdEfGh23456789KlMn"))
    assert rows("--by", "model") == {HAIKU: (100_000, 0.1)}


def test_unrelated_runs_may_use_one_short_id():
    session(1, reply(id="msg_1"))
    session(2, reply(id="msg_1"), cwd="/work/site")
    assert rows("--by", "model") == {HAIKU: (200_000, 0.2)}


def test_a_session_in_an_issue_s_trace_and_in_its_transcript_counts_once():
    name = session(1, reply())
    both = [(prompt(session=it), request(session=it), done(it)) for it in (name, "other")]
    trace("T-1", *sum(both, ()))
    assert rows("--by", "run") == {name: (100_000, 0.1), "T-1": (100_000, 0.1)}


def test_a_recorded_cost_goes_to_the_requests_that_it_paid_for(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    first = prompt(), request(), request(model=SONNET), charged(4), done()
    trace("paid", *first, 86_400, prompt(), request(5, "odd"), charged(6), done())
    trace("bare", prompt(session="s2"), charged(10, session="s2"), done("s2"))
    assert rows() == {"2026-03-02": (200_000, 14), "2026-03-03": (5, 2)}
    by_model = {HAIKU: (100_000, 1), SONNET: (100_000, 3), "odd": (5, 2), "(no model)": (0, 10)}
    assert rows("--by", "model") == by_model
    [result] = run_json("usage")
    assert (result["totals"]["costIsEstimate"], result["totals"]["unpricedTokens"]) == (False, 0)


def test_the_user_s_prices_need_no_rebuild(tmp_path):
    session(1, reply(), reply(model="odd"))

    def costs():
        history = History.open()
        [entry] = history.runs()
        totals = report.usage(history, Filters(), "day").totals
        return {(it.cost_usd, it.unpriced_tokens) for it in (entry.stats, totals)}

    prices = give_prices("[odd]\ninput = 20\noutput = 0")
    assert costs() == {(2.1, 0)}
    stored = index_path().read_bytes()
    give_prices('["*"]\ninput = 5\noutput = 0')
    assert costs() == {(1, 0)}
    named = prices.rename(tmp_path / "mine.toml")
    assert costs() == {(0.1, 100_000)}
    assert rows("--by", "agent", "--prices", named) == {"Claude Code": (200_000, 1)}
    assert index_path().read_bytes() == stored


def test_an_empty_history_has_spent_nothing():
    finished = run("usage", "--json")
    assert json.loads(finished.stdout)["totals"]["totalTokens"] == 0
    assert run("usage").stdout == b"No request was found.\n"
    assert run("usage", "--since", "7d").stdout == b"No request passes the filters.\n"


@pytest.mark.skipif(not TEAM.exists(), reason="the team's history is not beside the project")
def test_a_real_history_comes_to_its_known_figures(private_home):
    with tarfile.open(TEAM) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(private_home)
    [result] = run_json("usage")
    totals = result["totals"]
    assert (totals["totalTokens"], round(totals["costUsd"], 2)) == (1_083_511_294, 877.45)
