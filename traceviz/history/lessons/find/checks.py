"""Work that was committed or called done before it had been checked."""

from collections import Counter
from collections.abc import Iterator, Sequence

from traceviz.analysis.conversation import language
from traceviz.analysis.rules.false_claim import CHANGES_THE_CODE, PROSE_FILE
from traceviz.analysis.work_log import Attempt, Entry, Message
from traceviz.history.lessons.find.commands import failing_command
from traceviz.history.lessons.find.found import Found
from traceviz.history.lessons.find.lint_output import broken_rules
from traceviz.history.lessons.find.masking import cleaned
from traceviz.history.lessons.find.sequel import sequel
from traceviz.history.lessons.find.steps import Step, steps_in
from traceviz.shell.outputs import lists_diagnostics, reports_failed_test
from traceviz.timeline.error_line import telling_line

_CALLS_TO_MEND = 30


def skipped_checks(entries: Sequence[Entry]) -> Iterator[Found]:
    """Yield each finish with no check before it, and each check that was left out and then failed.

    One that fails after another edit proves nothing about the finished work.
    """
    # The checks since the last edit of code, which is None while there is no such edit.
    checked: set[str] | None = None
    # Whether the work has been committed or called done since then.
    is_finished = False
    usual: str | None = None
    for position, entry in enumerate(entries):
        event, said = entry.event, None
        if isinstance(entry, Message):
            if checked is not None and not is_finished and event.name == "agent":
                said = language.claim_in(entry.text)
        elif entry.event.changes_files and entry.is_edit:
            if not PROSE_FILE.search(entry.path or ""):
                checked, is_finished = set(), False
        elif checked is not None and entry.line:
            if is_finished and entry.failure and (step := _failed_check(entry)):
                if step.name not in checked and not failing_command(entries, position):
                    yield _forgotten(entries, position, entry, step)
                is_finished = False
            if entry.is_check:
                checked.update([it.name for it in _checks(entry)] or [entry.line])
            if CHANGES_THE_CODE.search(entry.line):
                checked, is_finished = None, False
            elif "commit" in entry.line and not entry.failure:
                said = next((it.text for it in steps_in(entry.line) if _commits(it)), None)
        if said and checked is not None:
            if not checked and not is_finished:
                cause = "claim" if isinstance(entry, Message) else "commit"
                usual = _usual_check(entries) if usual is None else usual
                remedy = cleaned(usual, event)
                said = entry.line if isinstance(entry, Attempt) else said
                yield Found("unchecked_work", cause, event, cleaned(said, event), remedy=remedy)
            is_finished = True


def _usual_check(entries: Sequence[Entry]) -> str:
    calls = [it for it in entries if isinstance(it, Attempt) and it.is_check]
    names = Counter(it.name for call in calls for it in _checks(call))
    return max(names, key=names.__getitem__, default="")


def _checks(attempt: Attempt) -> list[Step]:
    return [step for step in steps_in(attempt.line) if step.sort]


def _commits(step: Step) -> bool:
    return step.name == "git commit"


def _failed_check(attempt: Attempt) -> Step | None:
    """Return the step that found a fault in the code, as opposed to failing to start."""
    assert attempt.failure
    output, sorts = attempt.failure.text, attempt.failure.sorts
    if not (reports_failed_test(output) or lists_diagnostics(output) or broken_rules(output)):
        return None
    return next((step for step in _checks(attempt) if step.sort in sorts), None)


def _forgotten(entries: Sequence[Entry], position: int, failed: Attempt, step: Step) -> Found:
    assert failed.failure
    call, output = failed.event, cleaned(failed.failure.text, failed.event)
    after = sequel(entries, position, _CALLS_TO_MEND)
    again = [it for it in after if step.name in [check.name for check in _checks(it)]]
    end = next((it for it in again if not it.failure), again[-1] if again else None)
    text = next(iter(broken_rules(output).values()), None) or telling_line(output) or ""
    name, span = cleaned(step.name, call), (call, end.event) if end else None
    return Found("forgotten_check", name, call, text, name, span=span)
