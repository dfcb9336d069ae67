"""The cost of one run: in its stats, turns and findings, and against a budget."""

import pytest

from tests.support import claude, codex
from tests.support.lines import START, append, call, done, prompt, result, tokens
from tests.support.processes import run, run_json
from tests.support.spending import HAIKU, SONNET, charged, give_prices, reply, request
from traceviz.run import Run
from traceviz.timeline.keep import Keep


@pytest.fixture
def trace(tmp_path):
    return lambda *updates, name="run": append(tmp_path / f"{name}.jsonl", updates, start=START)


def cost_of(path):
    """Return the run's cost, on which every way of reading it must agree."""
    each = (Run.open(path, keep).stats() for keep in Keep)
    [figures] = {(it.cost_usd, it.cost_is_estimate, it.unpriced_tokens) for it in each}
    return figures


def test_each_request_is_priced_by_its_own_model_and_size(trace):
    requests = request(), request(150_000, SONNET), request(150_000, SONNET)
    path = trace(prompt(), *requests, request(300_000, SONNET), done())
    assert cost_of(path) == (0.1 + 0.45 + 0.45 + 1.8, True, 0)
    assert b"~$2.80 (an estimate, from list prices)" in run("stats", path).stdout
    [stats] = run_json("stats", path)
    assert (stats["cost"], stats["costUsd"], stats["costIsEstimate"]) == (None, 2.8, True)


def test_a_corrected_count_is_priced_once_however_late_it_comes(trace):
    first, last = (request(size, SONNET, requestId="a") for size in (100_000, 300_000))
    path = trace(prompt(), first, *[request(1000)] * 300, last, done())
    assert cost_of(path) == (2.1, True, 0)
    assert Run.open(path).events[0].cost_usd == 2.1


def test_a_turn_s_total_is_not_a_long_context(trace):
    opening = prompt(traceviz={"version": 1, "model": SONNET})
    path = trace(opening, done(usage=tokens(1_000_000, 0)))
    assert cost_of(path) == (3, True, 0)


def test_codex_s_long_context_is_only_that_of_one_request(tmp_path):
    counts = codex.counted(300_000, 0, (300_000, 0)), codex.counted(700_000, 0, (100_000, 0))
    records = [codex.meta(), codex.record("turn_context", model="gpt-5.4"), *codex.turn(*counts)]
    path = codex.write(tmp_path / "rollout.jsonl", records)
    assert cost_of(path) == (0.3 * 5 + 0.4 * 2.5, True, 0)
    assert run("export", path, "-o", tmp_path / "out.jsonl").returncode == 0
    assert cost_of(tmp_path / "out.jsonl") == cost_of(path)


@pytest.mark.parametrize("options", [[], ["--shape-only"]])
def test_hour_long_cache_writes_cost_more_in_an_export_too(tmp_path, options):
    response = claude.assistant("Done", usage=(0, 0, 100_000, 0), model=HAIKU)
    response["message"]["usage"]["cache_creation"] = {"ephemeral_1h_input_tokens": 60_000}
    path = claude.write(tmp_path / "run.jsonl", [claude.user("Go"), response])
    assert run("export", path, "-o", tmp_path / "out.jsonl", *options).returncode == 0
    assert cost_of(path) == cost_of(tmp_path / "out.jsonl") == (0.17, True, 0)


def test_a_recorded_cost_wins_for_its_own_session(trace):
    path = trace(prompt(), request(), request(5, "odd"), charged(2), done())
    assert cost_of(path) == (2, False, 0)
    trace(prompt(session="s2"), request(session="s2"), done("s2"))
    assert cost_of(path) == (2.1, True, 0)
    assert Run.open(path).stats().cost.amount == 2


def test_a_recorded_cost_that_starts_again_is_added(trace):
    path = trace(prompt(), charged(1), charged(2), done(), prompt(), charged(0.5), done())
    assert cost_of(path) == (2.5, False, 0)


def test_another_currency_is_never_taken_for_dollars(trace):
    path = trace(prompt(), request(), charged(700, "JPY"), done())
    assert cost_of(path) == (0.1, True, 0)
    assert b"700.0000 JPY; ~$0.10" in run("stats", path).stdout


def test_tokens_with_no_price_are_named_and_never_free(trace):
    path = trace(prompt(), request(500, "odd\x1b[2J"), done())
    assert cost_of(path) == (None, False, 500)
    assert b"no price for 500 tokens (odd)\n" in run("stats", path).stdout
    trace(prompt(), request(), done())
    assert cost_of(path) == (0.1, True, 500)


def test_a_bare_total_has_no_price(trace):
    opening = prompt(traceviz={"version": 1, "model": HAIKU})
    assert cost_of(trace(opening, done(usage={"totalTokens": 900}))) == (None, False, 900)


def test_the_user_s_most_specific_price_wins(trace):
    give_prices(
        '["claude-*"]\ninput = 50\noutput = 0\n'
        '["CLAUDE-haiku*"]\ninput = 10\noutput = 0\ncache_read = 0\n'
        '["odd[1m]"]\ninput = 0\noutput = 0\n'
        '["(no model)"]\ninput = 1\noutput = 0\n'
    )
    requests = request(cachedReadTokens=50_000), request(model="odd[1m]"), request(model=None)
    path = trace(prompt(), *requests, request(model=SONNET), done())
    assert cost_of(path) == (5.6, True, 0)
    assert Run.open(path).events[0].cost_usd == 5.6


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "line 1"),
        ("[a]\ninput = 1", "[a]: Object missing required field `output`"),
        ("[a]\ninput = -1\noutput = 1", "input"),
        ("[a]\ninput = nan\noutput = 1", "input"),
        ("[a]\ninput = 1\noutput = 1\ncached = 1", "`cached`"),
        ("[gpt-5.4]\ninput = 1\noutput = 1", "in quotes"),
    ],
)
def test_a_bad_price_file_gets_one_line(trace, text, cause):
    prices, path = give_prices(text), trace(prompt(), request(), done())
    finished = run("stats", path)
    [line] = finished.stderr.decode().splitlines()
    assert (finished.returncode, finished.stdout) == (1, b"")
    assert str(prices) in line
    assert cause in line
    assert cost_of(path) == (0.1, True, 0)


def test_a_named_price_file_must_be_there(trace, tmp_path):
    finished = run("stats", trace(prompt()), "--prices", tmp_path / "none.toml")
    assert finished.returncode == 1
    assert b"none.toml: No such file" in finished.stderr


def test_each_turn_has_its_cost(tmp_path, trace):
    records = [claude.user("One"), reply(), claude.user("Two"), reply(200_000), reply(7, "odd")]
    path = claude.write(tmp_path / "claude.jsonl", [*records, claude.system("turn_duration")])
    turns = [
        it for it in run_json("events", path) if it["kind"].startswith("turn_") and it["usage"]
    ]
    figures = [(it["costUsd"], it["costIsEstimate"], it.get("unpricedTokens")) for it in turns]
    assert figures == [(0.1, True, None)] * 2 + [(0.2, True, 7)] * 2
    assert b"tokens, at least ~$0.20]" in run("events", path).stdout
    recorded = trace(prompt(), request(), charged(1), done(), prompt(), charged(3), done())
    ends = [it for it in run_json("events", recorded) if it["kind"] == "turn_completed"]
    assert [(it["costUsd"], it.get("costIsEstimate")) for it in ends] == [(1, None), (2, None)]


@pytest.mark.parametrize(
    ("model", "ending", "usd", "words"),
    [
        (HAIKU, [], 0.6, "600,000 tokens (~$0.60) lost"),
        (HAIKU, [charged(7)], 6, "600,000 tokens ($6.00) lost"),
        ("odd", [], None, "600,000 tokens lost"),
    ],
)
def test_a_finding_has_the_cost_of_its_span(trace, model, ending, usd, words):
    rounds = (
        (call(f"c{it}"), request(model=model), result(f"c{it}", "Error: no", "failed"))
        for it in range(6)
    )
    path = trace(prompt(), request(model=model), *sum(rounds, ()), *ending, done())
    [diagnosis] = run_json("diagnose", path)
    assert diagnosis["findings"][0]["costUsd"] == usd
    assert words in run("diagnose", path).stdout.decode()


@pytest.mark.parametrize(
    ("spent", "budget", "reason"),
    [
        ([request()], "0.10", None),
        ([request()], "$.09", "an estimated $0.10 is over the cost budget of $0.09"),
        ([request(100_001)], "0.1", "$0.100001 is over"),
        ([request(), charged(1500)], "1,000", ": $1,500.00 is over"),
        ([request(), request(1, "odd")], "100", "there is no price for 1 token"),
        ([request(1, "odd"), charged(1)], "100", None),
        ([charged(1, "EUR")], "100", "that was not recorded"),
        ([], "100", "that was not recorded"),
    ],
)
def test_a_cost_budget(trace, spent, budget, reason):
    finished = run("diagnose", trace(prompt(), *spent, done()), "--max-cost", budget)
    assert finished.returncode == bool(reason)
    assert (reason or "PASSED").lower() in finished.stdout.decode().lower()


def test_a_cost_budget_for_all_runs(trace):
    paths = [trace(prompt(), request(), done(), name=name) for name in "abc"]
    assert run("diagnose", *paths, "--max-total-cost", "0.30").returncode == 0
    finished = run("diagnose", *paths, "--max-total-cost", "0.25", "--summary", "-")
    assert finished.returncode == 1
    assert b"In all, an estimated $0.30 is over" in finished.stdout
    assert finished.stdout.count(b"| ~$0.10 |") == 3


@pytest.mark.parametrize("budget", ["0", "-1", "nan", "5k", "1,5", ""])
def test_a_bad_cost_budget_is_refused(trace, budget):
    finished = run("diagnose", trace(prompt(), done()), "--max-cost", budget)
    assert finished.returncode == 2
    assert b"is not dollars above zero" in finished.stderr
