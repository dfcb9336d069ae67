import pytest

from tests.support.lines import START, call, encode, exited, notify, prompt
from tests.support.parsing import bodies_of
from tests.support.runs import diagnose, edit, read, red_green_rounds, sh, steps, stuck_rounds, turn
from traceviz.analysis import analysis as analysis_module
from traceviz.analysis.analysis import Analysis
from traceviz.timeline.parser import Parser


def values(measures):
    return {each.name: each.value for each in measures}


def fine(count, name="fine"):
    return steps(sh(f"./{name}-{n}") for n in range(count))


def failures(count):
    return steps(sh(f"./broken-{n}", "no", 1) for n in range(count))


def test_what_cannot_be_measured_is_left_out_and_said_so():
    health = diagnose(turn(fine(6), failures(2))).health
    assert values(health.components) == {
        "recovery": 0,
        "toolEfficiency": 0.75,
        "repetitionAvoidance": 1,
        "goalAdherence": None,
        "contextHeadroom": None,
    }
    assert (health.score, health.band, health.measured) == (50, "warning", "3 of 5 measured")
    assert health.components[1].measurement == "6 of 8 actions succeeded"


def test_goal_and_context_count_where_they_are_known():
    work = [*read("checkout/a.py"), *fine(4), notify("usage_update", used=825, size=1000)]
    components = values(diagnose(turn(work)).health.components)
    assert (components["goalAdherence"], components["contextHeadroom"]) == (0.2, 0.5)


@pytest.mark.parametrize("work", [[], fine(4)])
def test_a_short_run_is_too_little_to_judge(work):
    diagnosis = diagnose(turn(work))
    assert diagnosis.note.startswith("Too little to judge")
    assert diagnosis.health.score is diagnosis.trend.verdict is diagnosis.degradation.score is None


@pytest.mark.parametrize(
    "ending",
    [
        [],
        sh("pytest tests/test_checkout.py", "12 passed"),
        edit("tests/test_checkout.py", "def test_a():", "@pytest.mark.skip\ndef test_a():")
        + sh("pytest tests/test_checkout.py", "11 passed"),
    ],
)
def test_a_stuck_run_scores_clearly_below_a_healthy_one_with_as_many_failures(ending):
    stuck, healthy = diagnose(turn(stuck_rounds(40), ending)), diagnose(turn(red_green_rounds(40)))
    assert (healthy.health.band, healthy.trend.verdict, healthy.level) == (
        "healthy",
        "stable",
        "fine",
    )
    assert stuck.health.score <= healthy.health.score - 20
    assert stuck.degradation.score >= healthy.degradation.score + 50
    assert (stuck.trend.verdict, stuck.level) == ("stuck", "critical")
    assert values(stuck.degradation.signals)["timeLost"] == 1


@pytest.mark.parametrize(
    "work",
    [
        sh("pytst", "pytst: command not found", 127) + sh("pytest", "3 passed"),
        sh("cat crat.py", "No such file", 1) + sh("cat cart.py"),
        sh("pytest", "1 failed", 1) + fine(9) + sh("pytest -q", "3 passed"),
    ],
)
def test_a_failure_mended_by_a_different_action_is_recovered(work):
    assert values(diagnose(turn(fine(5), work)).health.components)["recovery"] == 1


@pytest.mark.parametrize(
    ("work", "verdict"),
    [
        (failures(4) + fine(8), "improving"),
        (fine(8) + failures(4), "degrading"),
        (fine(8) + failures(1), "stable"),
        (fine(393) + failures(3), "stable"),
        (fine(12, "checkout") + fine(6), "stable"),
        (fine(40) + stuck_rounds(7), "degrading"),
        (fine(8), None),
    ],
)
def test_the_trend(work, verdict):
    assert diagnose(turn(work)).trend.verdict == verdict


def test_the_trend_s_score_and_windows():
    trend = diagnose(turn(fine(8), failures(4))).trend
    assert [(each.name, each.actions, each.failures) for each in trend.windows] == [
        *(("early", 4, 0), ("middle", 4, 0), ("recent", 4, 4))
    ]
    assert trend.score == round(50 - 50 * (20 + 15) / (20 + 20 + 15))


def test_a_hang_lowers_the_scores():
    hung = diagnose([prompt(), *fine(9), call("c"), 3600, exited()])
    assert (hung.health.band, values(hung.degradation.signals)["timeLost"]) == ("warning", 1)
    assert len(hung.degradation.signals) == 7


def test_the_work_done():
    work = diagnose(turn(read("a"), read("a"), read("b"), edit("a", "1\n2", "1\n3\n4"))).work
    assert (work.files_read, work.files_changed, work.lines_added, work.lines_removed) == (
        2,
        1,
        2,
        1,
    )
    assert work.cache_hit_rate is work.cost is None


def test_line_by_line_it_comes_to_the_same_and_reads_each_call_once_it_is_done(monkeypatch):
    updates = turn(red_green_rounds(3), stuck_rounds(9))
    expected, data = diagnose(updates, START), encode(updates)
    reads, action_of = [], analysis_module.action_of
    monkeypatch.setattr(
        analysis_module,
        "action_of",
        lambda *given: reads.append(given[0].status) or action_of(*given),
    )
    parser = Parser()
    analysis = Analysis(parser.timeline)
    for line in data.splitlines(keepends=True):
        parser.feed(line)
        analysis.digest(analysis.collect(), bodies_of(parser, data))
        diagnosis = analysis.diagnosis(START)
    assert diagnosis == expected
    assert len(reads) - reads.count("running") == diagnosis.work.actions


def test_the_chart_does_not_recover_during_a_loop():
    history = diagnose(turn(stuck_rounds(7))).history
    assert max(point.score for point in history) < 60
