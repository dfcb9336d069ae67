"""The verdicts of `diagnose --check` as Markdown, for a CI job's page."""

from collections.abc import Iterator, Sequence

from traceviz.analysis.gate import Verdict
from traceviz.analysis.overview.brief import redacted
from traceviz.analysis.wording import place_of
from traceviz.export.markdown import code_span, sentence
from traceviz.model.stats import Stats
from traceviz.text import dollars, plural
from traceviz.timeline.plain_text import known_duration

# These keep it below GitHub's limit for a step's summary, which is 1 MiB.
_RUNS_LISTED = 200
_RUNS_DETAILED = 20
_FINDINGS_PER_RUN = 20


def gate_summary(verdicts: Sequence[Verdict], overruns: Sequence[str]) -> str:
    """Return the summary, failed runs first. `overruns` are those of all the runs together."""
    failed = [verdict for verdict in verdicts if verdict.exit_code]
    listed = [*failed, *(verdict for verdict in verdicts if not verdict.exit_code)]
    parts = [f"## Agent check {'failed' if failed or overruns else 'passed'}"]
    parts.append(f"{len(verdicts) - len(failed):,} of {plural(len(verdicts), 'run')} passed.")
    parts += [f"In all, {overrun}." for overrun in overruns]
    header = ["| Run | Result | Tokens | Cost | Time | Why |", "|---|---|--:|--:|--:|---|"]
    parts.append("\n".join([*header, *map(_row, listed[:_RUNS_LISTED])]))
    if len(listed) > _RUNS_LISTED:
        parts.append(f"And {plural(len(listed) - _RUNS_LISTED, 'more run')}.")
    for verdict in [it for it in failed if it.findings][:_RUNS_DETAILED]:
        parts += [f"### {code_span(redacted(verdict.file))}", *_findings(verdict)]
    return "\n\n".join(parts) + "\n\n"


def _row(verdict: Verdict) -> str:
    stats, why = verdict.stats, "; ".join(verdict.reasons)
    tokens = stats and stats.token_usage.total_tokens
    cells = (
        code_span(redacted(verdict.file)),
        "**failed**" if verdict.exit_code else "passed",
        "not recorded" if tokens is None else f"{tokens:,}",
        _cost(stats),
        known_duration(stats.duration_ms if stats else None),
        why if stats else code_span(redacted(why)),
    )
    # A bar ends a cell even inside a code span.
    return f"| {' | '.join(cell.replace('|', '¦') for cell in cells)} |"


def _cost(stats: Stats | None) -> str:
    if stats is None or stats.cost_usd is None:
        return "no price" if stats and stats.unpriced_tokens else "not recorded"
    amount = dollars(stats.cost_usd, is_estimate=stats.cost_is_estimate)
    return f"at least {amount}" if stats.unpriced_tokens else amount


def _findings(verdict: Verdict) -> Iterator[str]:
    for number, finding in verdict.findings[:_FINDINGS_PER_RUN]:
        title = f"{number}. {finding.severity.capitalize()}: {finding.kind.replace('_', ' ')}"
        yield f"**{title}**, {place_of(finding)}. {sentence(redacted(finding.summary))}"
    if (more := len(verdict.findings) - _FINDINGS_PER_RUN) > 0:
        yield f"And {more:,} more."
