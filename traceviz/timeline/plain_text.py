"""Figures and events as plain lines, for a terminal or a summary."""

from collections.abc import Callable

from traceviz.model.events import PREVIEW_CHARS, Event, ToolCall, Turn
from traceviz.model.stats import Stats, TokenUsage
from traceviz.model.times import iso_time
from traceviz.text import dollars, duration, money, one_line, plural
from traceviz.timeline.bodies import Bodies
from traceviz.timeline.records import status_shown

NOT_RECORDED = "not recorded"
_MODELS_NAMED = 5
_BASES = {"recorded": "what was recorded", "list": "list prices", "user": "your prices"}


def facts_of(figures: Stats) -> list[tuple[str, str]]:
    status: str = figures.status
    if figures.outcome not in (None, status):
        status = "cancelled" if figures.outcome == "cancelled" else f"{status} ({figures.outcome})"
    elif figures.waiting_for:
        status = f"waiting for a person ({figures.waiting_for})"
    turns = f"{figures.total_turns:,}"
    if figures.total_sessions > 1:
        turns += f" in {figures.total_sessions:,} sessions"
    calls = _with_parts(
        figures.tool_calls,
        (figures.failed_tool_calls, "failed"),
        (figures.unfinished_tool_calls, "unfinished"),
        (figures.running_tool_calls, "running"),
    )
    facts = [
        ("Status", status),
        ("Duration", known_duration(figures.duration_ms)),
        ("Turns", turns),
        ("Tool calls", calls),
        ("Tokens", _tokens(figures.token_usage)),
    ]
    if agent := ", ".join(filter(None, (figures.agent, figures.model))):
        facts.insert(0, ("Agent", one_line(agent)))
    if figures.forked_from:
        facts.insert(0, ("Forked from", one_line(figures.forked_from)))
    if figures.branch:
        facts.insert(0, ("Branch", one_line(figures.branch)))
    if figures.project:
        facts.insert(0, ("Project", one_line(figures.project)))
    if cost := cost_in_words(figures):
        facts.append(("Cost", cost))
    if figures.unreadable_lines:
        facts.append(("Unreadable", f"{figures.unreadable_lines:,} of the lines"))
    return facts


def cost_in_words(figures: Stats) -> str:
    """Return a run's cost, where it is from, and what it leaves out. Empty if nothing was spent."""
    told, recorded, usd = [], figures.cost, figures.cost_usd
    sources = {part.source for part in figures.cost_breakdown}
    if recorded and not ("recorded" in sources and usd != round(recorded.amount, 8)):
        told.append(money(recorded.amount, recorded.currency))
        usd = None if "recorded" in sources else usd
    if usd is not None:
        basis = " and ".join(words for source, words in _BASES.items() if source in sources)
        is_estimate = figures.cost_is_estimate
        told.append(dollars(usd, is_estimate=is_estimate))
        told[-1] += f" (an estimate, from {basis})" if is_estimate else ""
    if figures.unpriced_tokens:
        models = [it.model or "no model" for it in figures.cost_breakdown if it.unpriced_tokens]
        names = ", ".join(one_line(it)[:60] for it in models[:_MODELS_NAMED])
        names += ", …" if len(models) > _MODELS_NAMED else ""
        told.append(f"no price for {plural(figures.unpriced_tokens, 'token')} ({names})")
    return "; ".join(told)


def _turn_cost(turn: Turn) -> list[str]:
    if turn.cost_usd is None:
        return []
    amount = dollars(turn.cost_usd, is_estimate=turn.cost_is_estimate)
    return [f"at least {amount}" if turn.unpriced_tokens else amount]


def _tokens(usage: TokenUsage) -> str:
    if usage.total_tokens is None:
        return NOT_RECORDED
    return _with_parts(
        usage.total_tokens,
        (usage.input_tokens, "in"),
        (usage.cached_read_tokens, "of them cached"),
        (usage.output_tokens, "out"),
    )


def _with_parts(total: int, *parts: tuple[int | None, str]) -> str:
    told = ", ".join(f"{count:,} {label}" for count, label in parts if count)
    return f"{total:,} ({told})" if told else f"{total:,}"


def known_duration(milliseconds: int | None) -> str:
    return NOT_RECORDED if milliseconds is None else duration(milliseconds)


def line_of(
    event: Event,
    bodies: Bodies,
    stale: bool,
    coloured: Callable[[str, str], str] = lambda text, status: text,
) -> str:
    from traceviz.timeline.redacted_edits import REDACTED_VALUE_CHANGED  # Stats need neither.
    from traceviz.timeline.why_failed import why_failed

    time = (iso_time(event.time) or "")[11:19] or "--:--:--"
    name, text = event.name or "", event.preview
    status = status_shown(event, stale=stale)
    facts = []
    if isinstance(event, Turn):
        name, text, status = f"turn {event.number}", f"session {event.session_number}", None
        text += f", attempt {event.attempt}" if event.attempt > 1 else ""
        text += ", undone" if event.undone else ""
        text += f", turn {event.source_number} of the full run" if event.source_number else ""
    elif event.origin:
        text = f"({event.origin}) {text}"
    elif event.kind in ("turn_completed", "turn_failed"):
        name = "turn end"
        if (turn := event.turn) and turn.end_row == event.row:
            facts += [] if turn.duration_ms is None else [duration(turn.duration_ms)]
            facts += [f"{turn.usage.total:,} tokens"] if turn.usage else []
            facts += _turn_cost(turn)
    elif event.kind == "unknown":
        name, text = "unknown", name
    elif status is not None:
        if isinstance(event, ToolCall):
            name, text = event.tool, event.subject
            facts += ["exit code hidden"] if event.outcome != event.status else []
            facts += [f"waited {duration(event.waited_ms)}"] if event.waited_ms else []
            if event.changes_redacted_value:
                added, removed = (
                    sum(it.added for it in event.changes),
                    sum(it.removed for it in event.changes),
                )
                facts.append(f"+{added:,} -{removed:,}, {REDACTED_VALUE_CHANGED}")
        facts += [f"exit {event.exit_code}"] if event.exit_code else []
        facts += [] if event.duration_ms is None else [duration(event.duration_ms)]
        if status == "failed":
            facts += filter(None, [why_failed(event, bodies.of(event))])
    text = one_line(text) + ("…" if len(text) >= PREVIEW_CHARS else "")
    outcome = f"  [{', '.join([coloured(status, status), *facts])}]" if status else ""
    indent = "  " * event.id.count(".")
    indent += "" if event.source_index is None else f"(was {event.source_index})  "
    return f"{event.id:>6}  {time}  {indent}{one_line(name):<10} {text}{outcome}".rstrip()
