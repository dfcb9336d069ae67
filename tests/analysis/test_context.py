"""The context's recorded sizes, and the estimates of what filled it."""

import pytest

from tests.support import claude
from tests.support.context import compacted_session, sized
from tests.support.corpus import RUNS, in_corpus
from tests.support.lines import call, done, encode, notify, prompt, result
from traceviz.analysis import context_contents
from traceviz.analysis.context_contents import Estimator
from traceviz.analysis.context_sizes import stretches_of
from traceviz.render import context
from traceviz.render.context_chart import MAX_BARS, context_chart
from traceviz.run import Run


@pytest.fixture
def run_of(tmp_path):
    def run_of(data):
        (path := tmp_path / "run.jsonl").write_bytes(data)
        return Run.open(path)

    return run_of


def sizes(run):
    return [[it.used for it in stretch.readings] for stretch in stretches_of(run.timeline)]


def contents(run):
    return Estimator(run.bodies).contents(stretches_of(run.timeline))


def used(tokens, session="s1"):
    return notify("usage_update", session, used=tokens, size=200_000)


def test_a_compaction_cuts_the_sizes_and_a_subagent_adds_none(run_of):
    run = run_of(compacted_session())
    assert sizes(run) == [[10_000, 30_100, 35_200, 44_300, 45_000], [13_000, 13_400]]
    assert contents(run).largest("outputs", 1)[0].tokens == 20_000


def test_parallel_sessions_are_not_mixed(run_of):
    turns = prompt(), prompt(session="s2")
    run = run_of(encode([*turns, used(10), used(500, "s2"), used(20), used(600, "s2")]))
    assert sizes(run) == [[10, 20], [500, 600]]


def test_a_failed_compaction_cuts_nothing(run_of):
    failed = notify("compaction_update", compactionId="c", status="failed")
    assert sizes(run_of(encode([prompt(), used(10), failed, used(20)]))) == [[10, 20]]


def test_the_reads_of_a_file_add_up_and_the_largest_comes_first(run_of):
    [(path, tokens, reads)] = contents(run_of(compacted_session())).largest_files(8)
    assert (path, tokens, [it.event.key for it in reads]) == ("cart.py", 14_000, ["r2", "r1"])


def test_an_output_that_the_model_got_cut_counts_no_more_than_the_growth(run_of):
    records = [claude.user("Go")]
    for n, output in enumerate(("x" * 300_000, "ok", "ok", "ok")):
        size = 2000 * bool(n) + 1000 + 100 * n
        records += sized(size, claude.use(f"c{n}")), claude.outcome(f"c{n}", output)
    assert contents(run_of(claude.encode(records))).largest("outputs", 1)[0].tokens == 2300


def test_of_a_large_run_only_the_longest_events_are_decoded(run_of, monkeypatch):
    monkeypatch.setattr(context_contents, "MAX_DECODED_BYTES", 100_000)
    calls = [(call(f"c{n}"), result(f"c{n}", "x" * 30 * (n * 37 % 100))) for n in range(100)]
    run = run_of(encode([prompt("Short"), *sum(calls, ()), done()]))
    found = contents(run)
    assert found.measured < found.events / 2
    assert [it.tokens for it in found.largest("outputs", 3)] == [990, 980, 970]
    assert [it.event.preview for it in found.largest("prompts", 3)] == ["Short"]
    html = context.render(run, "")
    assert f"Only the {found.measured} longest of 101 events" in html
    assert "In all" not in html


def test_many_requests_share_a_bar_and_the_peak_is_kept(run_of):
    readings = [used(99_000 if n == 1233 else 1000 + n) for n in range(3000)]
    chart = context_chart(stretches_of(run_of(encode([prompt(), *readings])).timeline))
    assert len(chart.bars) == MAX_BARS
    assert (chart.peak.number, chart.peak.used) == (1234, 99_000)


def test_the_report_stays_small_however_many_compactions(run_of):
    updates = [prompt()]
    for n in range(2000):
        updates += used(n + 1), notify("compaction_update", compactionId=str(n), status="completed")
    parts = dict(context.render_all(run_of(encode(updates))))
    assert len(parts) == 1 + context.MAX_STRETCHES
    assert "compacted 2,000 times" in parts[""]
    assert len(parts[""]) < 100_000


def test_an_unknown_part_is_none(run_of):
    assert context.render(run_of(compacted_session()), "3") is None


@pytest.mark.parametrize(
    "path",
    [
        in_corpus("claude-code/v2.1.101-background-subagents.jsonl"),
        in_corpus("codex/rollout-v0.118.0-exec-and-patch.jsonl"),
        in_corpus("pi/format1-linear.jsonl"),
    ],
)
def test_the_estimates_come_near_the_real_growth(path):
    run = Run.open(path)
    growth = sum(stretch.growth for stretch in stretches_of(run.timeline))
    assert sum(tokens for _, tokens in contents(run).totals) == pytest.approx(growth, rel=0.3)


@pytest.mark.parametrize("path", RUNS)
def test_every_run_has_its_peak_or_says_that_it_has_none(path):
    run = Run.open(path)
    peak = max((it.used for it in run.timeline.context.readings), default=None)
    html = dict(context.render_all(run))[""]
    assert (f"<b>{peak:,} token" if peak else "does not record the size") in html
