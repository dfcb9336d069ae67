"""Our arithmetic gives what genai-prices gives, and a model is looked up only once."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import genai_prices
import pytest
from genai_prices.data import providers

from tests.support import claude
from traceviz.index.database import index_path
from traceviz.model.requests import Usage
from traceviz.pricing.lookup import look_up, schedule_of
from traceviz.pricing.rates import cost_of

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
DAY = NOON.replace(hour=0)


def moments_for(schedule):
    """Yield a moment on each side of every change of price."""
    yield NOON
    for period in schedule:
        edges = [DAY + timedelta(seconds=it) for it in period.hours or ()]
        edges += [datetime.fromtimestamp(period.since_s, UTC)] if period.since_s else []
        yield from (edge - timedelta(seconds=before) for edge in edges for before in (0, 1))


@pytest.mark.parametrize("provider", providers, ids=lambda it: it.id)
def test_every_model_costs_what_the_library_says(provider):
    for model in provider.models:
        if not (schedule := schedule_of(model)):
            continue
        edges = {above + more for it in schedule for above, _ in it.tiers for more in (0, 1)}
        for time in moments_for(schedule):
            for size in {9_000, *edges}:
                theirs = genai_prices.Usage(
                    input_tokens=size,
                    output_tokens=700,
                    cache_read_tokens=500,
                    cache_write_tokens=300,
                    cache_write_1h_tokens=110,
                )
                price = model.calc_price(theirs, provider, genai_request_timestamp=time)
                ours = cost_of(schedule, Usage(size, 700, 500, 300, 0, 110), time, False)
                # That leaves out a fee for each request, which a few search models have.
                assert ours == pytest.approx(float(price.input_price + price.output_price)), (
                    model.id
                )


def test_a_sum_of_requests_pays_no_long_context_rate():
    schedule, usage = look_up("claude-sonnet-4-5"), Usage(1_000_000)
    assert [cost_of(schedule, usage, NOON, summed) for summed in (False, True)] == [6, 3]


def test_a_request_with_no_time_pays_the_latest_price():
    schedule, usage = look_up("claude-opus-4-6"), Usage(1_000_000)
    assert [cost_of(schedule, usage, time, False) for time in (NOON, None)] == [10, 5]


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("Claude-Opus-4-6[1m]", "claude-opus-4-6"),
        ("anthropic/claude-sonnet-4.5", "claude-sonnet-4-5"),
        ("claude-sonnet-4-5@20250929", "claude-sonnet-4-5"),
        ("gpt-5.4/high", "gpt-5.4"),
    ],
)
def test_a_name_is_known_in_the_forms_that_agents_give_it(name, plain):
    assert look_up(name) == look_up(plain) != ()


def test_a_name_from_bedrock_has_bedrock_s_price():
    assert look_up("us.anthropic.claude-sonnet-4-5-20250929-v1:0")[-1].rates.input == 3.3


@pytest.mark.parametrize("name", ["opus", "<synthetic>", "claude-future-9", "a/b/c", "/", " "])
def test_an_unknown_name_has_no_price(name):
    assert look_up(name) == ()


@pytest.mark.parametrize("model", ["claude-haiku-4-5", "model-a"])
def test_the_library_is_imported_only_if_the_index_lacks_the_model(tmp_path, model):
    records = [claude.user("Go"), claude.assistant("Done", model=model)]
    path = claude.write(tmp_path / "run.jsonl", records)

    def stats():
        command = [sys.executable, "-X", "importtime", "-m", "traceviz", "stats", path, "--json"]
        finished = subprocess.run(command, capture_output=True, check=True)
        return finished.stdout, b"genai_prices.types" in finished.stderr

    figures, imported = stats()
    assert imported
    assert stats() == (figures, False)
    index_path().write_bytes(b"damaged" * 1000)
    assert stats() == (figures, True)
