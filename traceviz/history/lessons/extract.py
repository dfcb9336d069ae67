"""Makes the index's part that holds a run's mistakes."""

from collections.abc import Iterator
from hashlib import blake2b

from traceviz.analysis.analysis import Analysis
from traceviz.history.lessons.find.checks import skipped_checks
from traceviz.history.lessons.find.commands import failing_commands
from traceviz.history.lessons.find.corrections import corrections
from traceviz.history.lessons.find.cost import CostMeter
from traceviz.history.lessons.find.found import Found
from traceviz.history.lessons.find.lint_rules import rule_breaks, weakenings
from traceviz.history.lessons.find.masking import shortened
from traceviz.history.lessons.find.tool_errors import tool_errors
from traceviz.history.lessons.mistakes import Mistake, pack
from traceviz.model.times import epoch_ms
from traceviz.run import Run
from traceviz.text import mend

# Unrelated sessions can use an id that is shorter than this.
_UNIQUE_ID_CHARS = 16


def extract(run: Run) -> bytes:
    analysis = run.analysis
    if events := analysis.collect():
        analysis.digest(events, run.bodies)
    export = run.timeline.info.export
    if export and export.shape_only:
        return pack([])
    meter = CostMeter(run.timeline)
    return pack([_mistake(found, run, meter) for found in _found_by(analysis)])


def _found_by(analysis: Analysis) -> Iterator[Found]:
    judged = {it.exchange.message.event: it for it in analysis.corrections()}
    for entries in analysis.log.sessions.values():
        yield from tool_errors(entries)
        yield from failing_commands(entries)
        yield from rule_breaks(entries)
        yield from (skipped := list(skipped_checks(entries)))
        # A failure that the user reported is not told again if a forgotten check explains it.
        explained = {it.event.turn for it in skipped if it.kind == "forgotten_check"}
        for found in corrections(entries, judged):
            if found.kind != "reported_failure" or found.event.turn not in explained:
                yield found
    for episode in analysis.weakened_checks():
        yield from weakenings(episode)


def _mistake(found: Found, run: Run, meter: CostMeter) -> Mistake:
    event = found.event
    return Mistake(
        found.kind,
        "\n".join(map(shortened, found.cause.split("\n"))),
        _fingerprint(found, run),
        event.session and mend(event.session),
        event.id,
        epoch_ms(event.time),
        shortened(found.subject),
        shortened(found.text),
        shortened(found.remedy),
        *meter.charge(found),
    )


def _fingerprint(found: Found, run: Run) -> int:
    """Return a number that a fork's copy of the mistake has too, since it keeps ids and times."""
    event = found.event
    parts: list[object] = [found.kind, found.cause, event.key, epoch_ms(event.time)]
    if len(event.key or "") < _UNIQUE_ID_CHARS:
        parts += [event.preview] if event.time else [run.tail.name, event.id]
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=8).digest())
