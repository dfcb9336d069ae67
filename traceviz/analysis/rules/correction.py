"""The user had to stop or redirect the agent. It is inferred from signs, so it is an estimate."""

from collections.abc import Iterator

from traceviz.analysis.conversation.exchanges import Moment, working_ms
from traceviz.analysis.conversation.tracker import LIKELY, Judgement
from traceviz.analysis.rules.rule import Rule, RunState, severity_for
from traceviz.analysis.wording import quoted
from traceviz.model.diagnosis import Finding
from traceviz.text import mend_all, one_line

_FILES_NAMED = 3
_QUOTES = 4
_QUOTE_CHARS = 400
# Work from further back than this many exchanges is being revised, not corrected.
_EXCHANGES_BACK = 2
_REASONS = {
    "refusal": "the user refused a call",
    "interrupt": "the user interrupted",
    "reportsFailure": "the user reported a failure",
    "concedes": "the agent agreed",
    "ownsFault": "the agent owned a fault",
    "rewrites": "the agent rewrote its own lines",
    "undoes": "the agent undid its work",
}


class Correction(Rule):
    kind = "correction"

    def findings(self, run: RunState) -> Iterator[Finding]:
        for conversation in run.conversations:
            group: list[Judgement] = []
            for judgement in conversation.corrections():
                if group and not _is_same_fault(group[-1], judgement):
                    yield _finding(group)
                    group = []
                group.append(judgement)
            if group:
                yield _finding(group)


def _is_same_fault(earlier: Judgement, later: Judgement) -> bool:
    """Return whether a message follows another at once, and that one has not settled the matter."""
    if later.before is not earlier.exchange:
        return False
    if (earlier.likelihood >= LIKELY) != (later.likelihood >= LIKELY):
        return False
    was_mended = earlier.exchange.first_edit is not None
    return not was_mended or not later.signs.isdisjoint({"persists", "rewritesLatest"})


def _wrong_work(judgement: Judgement) -> Moment:
    """Return where the work began that a message objects to."""
    exchange, before = judgement.exchange, judgement.before
    if exchange.rewritten and exchange.number - exchange.rewritten_number <= _EXCHANGES_BACK:
        return exchange.rewritten
    if exchange.refusal:
        return exchange.refusal
    if "reportsFailure" in judgement.signs and before.first_edit:
        return before.first_edit
    return before.last_step or exchange.message


def _rework_end(judgement: Judgement) -> Moment:
    exchange = judgement.exchange
    mend = exchange.last_edit if "reportsFailure" in judgement.signs else exchange.first_edit
    return exchange.rework or mend or exchange.first_reply or exchange.message


def _finding(group: list[Judgement]) -> Finding:
    first, last = _wrong_work(group[0]), _rework_end(group[-1])
    exchanges = [judgement.exchange for judgement in group]
    files = [path for it in exchanges for path in it.reworked_files or it.refused_files]
    files = files or [
        path for it in group if "reportsFailure" in it.signs for path in it.exchange.files
    ]
    files = list(dict.fromkeys(files))
    is_likely, lost = group[0].likelihood >= LIKELY, working_ms(first, last)
    summary = f"The user {'' if is_likely else 'possibly '}corrected the agent"
    summary += f" {len(group)} times" if len(group) > 1 else ""
    summary += f": {quoted(exchanges[0].text)}."
    if files:
        more = f" and {len(files) - _FILES_NAMED:,} more" if len(files) > _FILES_NAMED else ""
        summary += f" It concerned {', '.join(map(quoted, files[:_FILES_NAMED]))}{more}."
    signs = set().union(*(judgement.signs for judgement in group))
    reasons = "; ".join(text for sign, text in _REASONS.items() if sign in signs)
    evidence = [f"User: {one_line(it.text[:_QUOTE_CHARS])}" for it in exchanges[:_QUOTES]]
    if reply := next(iter(exchanges[-1].replies.values()), None):
        evidence.append(f"Agent: {one_line(reply[: _QUOTE_CHARS // 2])}")
    return Correction.finding(
        severity_for(lost) if is_likely else "info",
        first.event,
        last.event,
        time_lost_ms=lost,
        summary=summary,
        evidence="\n".join([*evidence, f"Inferred: {reasons or 'from the wording alone'}."]),
        suggestion="If this holds beyond this task, put it in the agent's standing instructions.",
        subject=files[0] if files else exchanges[0].text,
        rounds=len(group),
        files=mend_all(files),
    )
