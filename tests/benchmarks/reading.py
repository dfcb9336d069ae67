"""`traceviz stats` as a whole process, on 100 MB and on ten times that."""

import json
from importlib import import_module
from statistics import median

from tests.benchmarks.harness import (
    INPUTS,
    TRACEVIZ,
    Result,
    baseline,
    generated_trace,
    generated_transcript,
    real_transcript,
    run,
)

# Ten times the input may cost this much more, against the baseline, and still count as linear.
LINEAR_SLACK = 1.25
MOST_FOR_TRACE, MOST_FOR_TRANSCRIPT = 1.3, 1.5
# By the name of the module that writes each one's input.
OTHER_AGENTS = {"gemini_input": "Gemini CLI", "copilot_input": "Copilot CLI", "pi_input": "pi"}
MOST_FOR_OTHERS = 2.5


def measure():
    ratio, peak, right = _stats(100, rounds=7)
    measured = f"{ratio:.2f}× baseline, {peak:.0f} MiB{'' if right else ', WRONG FIGURES'}"
    met = right and ratio <= MOST_FOR_TRACE and peak <= 100
    yield Result("`stats`, 100 MB", measured, f"at most {MOST_FOR_TRACE}×, 100 MiB", met)

    large, peak, right = _stats(1000, rounds=3)
    measured = f"{large:.2f}× baseline, {peak:.0f} MiB{'' if right else ', WRONG FIGURES'}"
    met = right and large <= ratio * LINEAR_SLACK and peak <= 400
    yield Result("`stats`, 1 GB", measured, "linear, 400 MiB", met)

    yield _transcript()
    if path := real_transcript():
        ratio, peak, _ = _timed_stats(path, rounds=7)
        measured = f"{ratio:.2f}× baseline, {peak:.0f} MiB"
        yield Result("`stats`, 100 MB real transcript", measured, "at most 1.5×", ratio <= 1.5)
    yield from map(_other_agent, OTHER_AGENTS)


def _transcript():
    path, truth = generated_transcript(100)
    ratio, peak, stats = _timed_stats(path, rounds=7)
    right = transcript_agrees(stats, truth)
    measured = f"{ratio:.2f}× baseline, {peak:.0f} MiB{'' if right else ', WRONG FIGURES'}"
    met = right and ratio <= MOST_FOR_TRANSCRIPT and peak <= 100
    target = f"at most {MOST_FOR_TRANSCRIPT}×, 100 MiB"
    return Result("`stats`, 100 MB Claude Code transcript", measured, target, met)


def _other_agent(module):
    path = INPUTS / f"{module}-100mb.jsonl"
    if not path.exists():
        import_module(f"tests.benchmarks.{module}").write(path.with_suffix(".part"), 100)
        path.with_suffix(".part").rename(path)
    ratio, peak, stats = _timed_stats(path, rounds=7)
    met = ratio <= MOST_FOR_OTHERS and stats["toolCalls"] > 0 == stats["unreadableLines"]
    work = f"`stats`, 100 MB of {OTHER_AGENTS[module]}"
    return Result(
        work, f"{ratio:.2f}× baseline, {peak:.0f} MiB", f"at most {MOST_FOR_OTHERS}×", met
    )


def _stats(megabytes, rounds):
    path, truth = generated_trace(megabytes)
    ratio, peak, stats = _timed_stats(path, rounds)
    return ratio, peak, trace_agrees(stats, truth)


def _timed_stats(path, rounds):
    pairs = [(run([TRACEVIZ, "stats", path, "--json"]), baseline(path)) for _ in range(rounds)]
    ratio = median(ours.seconds / floor for ours, floor in pairs)
    peak = max(ours.peak_mib for ours, _ in pairs)
    return ratio, peak, json.loads(pairs[0][0].stdout)


def transcript_agrees(stats, truth):
    return truth.items() <= (stats | stats["tokenUsage"]).items()


def trace_agrees(stats, truth):
    ours = {
        **{name: stats[name] for name in ("toolCalls", "failedToolCalls")},
        **{name: stats["tokenUsage"][name] for name in ("inputTokens", "outputTokens")},
        "turns": stats["totalTurns"],
        "toolDurationMs": sum(tool["totalDurationMs"] for tool in stats["toolBreakdown"]),
    }
    # A turn is three events besides its work: its start, its prompt and its end.
    events = 3 * truth["turns"] + truth["toolCalls"] + truth["messages"] + truth["thoughts"]
    return ours.items() <= truth.items() and stats["totalEvents"] == events
