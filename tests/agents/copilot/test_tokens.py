import pytest

from tests.support.copilot import (
    SESSION,
    counts,
    message,
    prompt,
    record,
    reply,
    request,
    shutdown,
    time_at,
    usage,
)

PARENT = "11111111-2222-4333-8444-555555555555"
RESUME = record("session.resume")


def exchange(output):
    return prompt("Count the jars") + reply("Twelve", outputTokens=output)


def test_a_shutdown_adds_nothing_to_usage_records(tell):
    told = tell(prompt("Count"), request(usage(900, 7), message("12")), shutdown(900, 7))
    assert told.tokens == (900, 7)
    assert told.stats["context"] == {"used": 907, "size": 168_000}


@pytest.mark.parametrize("second", [(4000, 50), (3000, 40)], ids=["cumulative", "from zero"])
def test_each_process_counts_once(tell, second):
    told = tell(exchange(10), shutdown(1000, 10), RESUME, exchange(40), shutdown(*second))
    assert told.tokens == (4000, 50)


def test_an_empty_shutdown_does_not_restart_the_totals(tell):
    first = exchange(10) + shutdown(1000, 10) + RESUME + shutdown()
    assert tell(first, RESUME, exchange(5), shutdown(1500, 15)).tokens == (1500, 15)


def test_before_a_shutdown_only_the_output_is_known(tell):
    assert tell(exchange(10)).tokens == (None, 10)


def test_output_is_not_counted_again_under_another_name_of_the_model(tell):
    told = tell(prompt("Count"), reply("12", outputTokens=9, model="alias"), shutdown(100, 9))
    assert told.tokens == (100, 9)


def test_the_messages_of_one_request_count_once(tell):
    chunks = (message(text, outputTokens=9, apiCallId="one") for text in ("Let me see", "12"))
    assert tell(prompt("Count"), request(*chunks), shutdown(100, 9)).tokens == (100, 9)


def test_a_compaction_is_added(tell):
    compaction = record("session.compaction_complete", compactionTokensUsed=counts(500, 20))
    told = tell(exchange(10), compaction, shutdown(1000, 10))
    assert (told.tokens, told.notices) == ((1500, 30), [("compaction", "Context compacted")])


def test_credits_are_the_recorded_cost_and_none_leave_the_estimate(tell):
    billed = tell(exchange(10), shutdown(1000, 10, totalNanoAiu=2_500_000_000.0))
    assert billed.stats["cost"] == {"amount": 0.025, "currency": "USD"}
    own_key = tell(exchange(10), shutdown(1000, 10, totalNanoAiu=0))
    assert [part["source"] for part in own_key.stats["costBreakdown"]] == ["list"]


def test_a_fork_counts_only_what_is_its_own(tell):
    history = exchange(10) + shutdown(1000, 10, totalNanoAiu=10**9)
    copies = [each | {"timestamp": time_at(-60)} for each in history]
    text = f'Forked from "Jars" ({PARENT}) as "Jars (fork)" ({SESSION}).'
    told = tell(
        copies,
        record("session.info", infoType="fork", message=text),
        prompt("And the lids?"),
        reply("Eleven", outputTokens=4),
        shutdown(1300, 14, totalNanoAiu=3 * 10**9),
    )
    assert (told.prompts, told.tokens) == (["And the lids?"], (300, 4))
    assert (told.stats["forkedFrom"], told.stats["cost"]["amount"]) == (PARENT, 0.02)
    assert told.stats["startedAt"] == time_at(0)
