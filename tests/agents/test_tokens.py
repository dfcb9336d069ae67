import pytest

from tests.support.lines import (
    call,
    done,
    exited,
    line,
    notify,
    prompt,
    say,
    started,
    tokens,
    under,
)
from tests.support.parsing import parse


def reading(usage, **meta):
    names = {f"symphony/{name}": value for name, value in meta.items()}
    return notify("usage_update", envelope={"usage": usage}, used=1, size=9, _meta=names)


def by_turn(trace):
    usages = [end["usage"] for end in trace.of_kind("turn_completed", "turn_failed")]
    return [usage and (usage["inputTokens"], usage["outputTokens"]) for usage in usages]


def request(request_id, input_tokens, output_tokens):
    usage = {"requestId": request_id, "inputTokens": input_tokens, "outputTokens": output_tokens}
    return {**say("x"), "traceviz": {"version": 1, "usage": usage}}


def test_cumulative_usage_is_differenced_and_restarts_with_each_session():
    trace = parse(
        *(prompt(), done(usage=tokens(100, 10)), prompt(), done(usage=tokens(250, 15))),
        *(prompt(session="b"), done("b", usage=tokens(300, 20))),
        *(started("b"), prompt(session="b"), done("b", usage=tokens(400, 30))),
    )
    assert by_turn(trace) == [(100, 10), (150, 5), (300, 20), (400, 30)]
    assert trace.tokens == (950, 65)
    assert trace.stats["tokenUsage"]["cachedReadTokens"] is None


def test_lorenz_s_claude_bridge_is_read_from_its_responses():
    own = {"usage": tokens(100, 30, cachedReadTokens=800, cachedWriteTokens=100)}
    trace = parse(
        prompt(),
        reading(tokens(1000, 1), callUsage=tokens(100, 1)),
        reading(tokens(2000, 2), callUsage=tokens(100, 1)),
        done(response=own, usage=tokens(2000, 30)),
        prompt(),
        reading(tokens(3000, 31), callUsage=tokens(100, 1)),
        line("turn_failed", "API error"),
    )
    assert by_turn(trace) == [(1000, 30), None]
    assert trace.stats["tokenUsage"]["cachedReadTokens"] == 800


def test_lorenz_s_codex_bridge_is_read_from_its_totals_even_in_an_interrupted_turn():
    def total(usage, cached):
        return reading(usage, callUsage=tokens(1, 1), totalUsage={"cachedReadTokens": cached})

    last_call = {"usage": tokens(5, 5)}
    trace = parse(
        *(prompt(), total(tokens(1000, 10), 0), total(tokens(2500, 30), 900)),
        done(response=last_call, usage=tokens(2500, 30)),
        *(prompt(), total(tokens(4000, 35), 2000), exited()),
    )
    assert by_turn(trace) == [(2500, 30), (1500, 5)]
    assert trace.stats["tokenUsage"]["cachedReadTokens"] == 2000


def test_current_bridges_count_a_turn_once_and_add_its_subagents():
    own = tokens(200, 30, cachedReadTokens=800)
    whole = {"model": "m", "token_count": tokens(300, 40, cachedInputTokens=1200)}
    with_subagent = {"usage": own, "_meta": {"quota": {"model_usage": [whole]}}}
    trace = parse(
        *(prompt(), done(response={"usage": own}, usage=tokens(1000, 30))),
        *(prompt(), done(response=with_subagent, usage=tokens(2000, 60))),
        *(prompt(), done(response={"usage": own})),
    )
    assert by_turn(trace) == [(1000, 30), (1500, 40), (1000, 30)]
    assert trace.stats["tokenUsage"]["cachedReadTokens"] == 2800


def test_an_agent_whose_responses_are_cumulative_is_not_counted_twice():
    first, second = tokens(100, 10), tokens(250, 15)
    trace = parse(
        *(prompt(), done(response={"usage": first}, usage=first)),
        *(prompt(), done(response={"usage": second}, usage=second)),
    )
    assert trace.tokens == (250, 15)


def test_the_highest_count_for_a_request_wins():
    trace = parse(
        prompt(),
        request("a", 50, 1),
        request("b", 7, 7),
        done(),
        request("a", 50, 90),
        request("a", 50, 2),
    )
    assert by_turn(trace) == [trace.tokens] == [(57, 97)]


def test_no_usage_is_not_zero():
    trace = parse(prompt(), done(response={"usage": None}))
    assert set(trace.stats["tokenUsage"].values()) == {None}


def test_counts_written_as_text_or_with_a_fraction():
    assert parse(prompt(), done(usage={"inputTokens": "12", "outputTokens": 3.0})).tokens == (12, 3)


def test_context_and_cost_are_no_tokens_and_cost_is_cumulative_per_session():
    def report(session, used, amount):
        cost = {"amount": amount, "currency": "USD"}
        return notify("usage_update", session, used=used, size=1000, cost=cost)

    stats = parse(report("a", 100, 0.1), report("a", 200, 0.2), report("b", 50, 0.1)).stats
    assert stats["cost"] == {"amount": 0.3, "currency": "USD"}
    assert stats["context"] == {"used": 50, "size": 1000}
    assert stats["tokenUsage"]["totalTokens"] is None


def test_a_total_with_no_parts_is_counted_and_the_parts_stay_unknown():
    trace = parse(
        *(prompt(), done(usage={"totalTokens": 100}), prompt(), done(usage={"totalTokens": 250})),
        *(prompt(), done(response={"usage": {"totalTokens": 30}})),
        *(prompt(), say("x") | {"traceviz": {"usage": {"totalTokens": 7}}}, done()),
    )
    assert [end["usage"]["totalTokens"] for end in trace.of_kind("turn_completed")] == [
        100,
        150,
        30,
        7,
    ]
    assert (trace.stats["tokenUsage"]["totalTokens"], trace.tokens) == (287, (None, None))


def test_a_total_that_is_later_given_in_parts_is_counted_once():
    trace = parse(prompt(), reading({"totalTokens": 50}), done(usage=tokens(100, 10)))
    assert (trace.stats["tokenUsage"]["totalTokens"], trace.tokens) == (110, (100, 10))


def report(*counts, **more):
    return notify("token_usage", usage=tokens(*counts, **more), model="gpt-5")


def running_total(*counts, **more):
    return notify("usage_update", used=1, size=9, cumulativeUsage=tokens(*counts, **more))


FIRST = report(100, 10, cachedReadTokens=60), running_total(100, 10, cachedReadTokens=60)
SECOND = report(150, 5, cachedReadTokens=90), running_total(250, 15, cachedReadTokens=150)


@pytest.mark.parametrize("order", [(0,), (1,), (0, 1), (1, 0)])
@pytest.mark.parametrize("also_at_the_end", [False, True])
def test_the_protocol_s_own_reports_count_once_whichever_are_sent(order, also_at_the_end):
    old = {"response": {"usage": tokens(40, 10, cachedReadTokens=60)}, "usage": tokens(100, 10)}
    trace = parse(
        *(prompt(), *(FIRST[it] for it in order), done(**old if also_at_the_end else {})),
        *(prompt(), *(SECOND[it] for it in order), done()),
    )
    assert by_turn(trace) == [(100, 10), (150, 5)]
    assert trace.stats["tokenUsage"]["cachedReadTokens"] == 150
    assert trace.of_kind("unknown") == []


def test_a_reported_request_is_priced_by_its_model():
    assert parse(prompt(), report(1_000_000, 0), done()).stats["costUsd"] > 0


def test_a_subagent_s_running_total_is_part_of_its_session_s():
    trace = parse(prompt(), call("c"), under("c", running_total(30, 3)), running_total(100, 10))
    assert trace.tokens == (100, 10)
