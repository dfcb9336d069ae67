"""Commands that were the wrong ones to run, and those that then worked.

A check that ran and found a fault did its job, and so did a merge that met a conflict.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from traceviz.analysis.actions import Action
from traceviz.analysis.work_log import Attempt, Entry
from traceviz.history.lessons.find.found import Found
from traceviz.history.lessons.find.lint_output import broken_rules
from traceviz.history.lessons.find.masking import cleaned, masked
from traceviz.history.lessons.find.sequel import sequel, was_interrupted
from traceviz.history.lessons.find.steps import Step, steps_in
from traceviz.shell.outputs import lists_diagnostics
from traceviz.timeline.error_line import telling_line

_CALLS_TO_RECOVER = 6
# How alike a failed command and its remedy are at the least, from 0 to 1.
_LIKENESS = 0.5
# What shells, argument parsers and task runners say of a command that they cannot even start.
_MISUSE = re.compile(
    r"(?im)^.{0,160}?(?:command not found|: \d+: \S+: not found|is not recognized as"
    r"|(?:unknown|unrecognized|invalid|illegal|unexpected|no such) "
    r"(?:\w+ )?(?:flag|option|argument|(?:sub)?command|task|target)"
    r"|missing script|no rule to make target|no matches found: |bad interpreter).*"
)
_NO_PROGRAM = re.compile(r"command not found|: not found|is not recognized as")
_SHELL_PREFIX = re.compile(r"^\S*(?:sh|\(eval\)):(?: ?(?:line )?\d+:)? ")
_ERROR = re.compile(
    r"(?i)err(?:or|!)|fatal|fail(?:ed|ure)|exception|cannot|can't|could not|unable|denied|refused"
    r"|invalid|missing|requir|must|\bno(?:t)?\b|timed out|usage|unsupported"
)
_CONFLICT = re.compile(r"\bCONFLICT \(|could not apply \w+")
_RED_TEST = re.compile(
    r"(?m)^\W*(?:--- FAIL|FAILED|FAIL:|not ok)|\b[1-9]\d* (?:failed|failing|failures?)\b"
    r"|Assertion|^panic: |^(?:FAIL|ok)\s+\S+\s+(?:[\d.]+s|\(cached\))"
)
_MISSING_FILE = re.compile(r"([^\s'\":]+)['\"]?: (?:open: )?No such file or directory")
_TOKEN = re.compile(r"[\w-]+")


def failing_commands(entries: Sequence[Entry]) -> Iterator[Found]:
    return filter(None, (failing_command(entries, position) for position in range(len(entries))))


def failing_command(entries: Sequence[Entry], position: int) -> Found | None:
    """Return the mistake in an entry, if it is a command that failed by its own fault."""
    entry = entries[position]
    if not (isinstance(entry, Attempt) and entry.failure and entry.line):
        return None
    after = sequel(entries, position, _CALLS_TO_RECOVER)
    return None if was_interrupted(entry, after) else _judge(entry.failure, after)


def _judge(action: Action, after: list[Attempt]) -> Found | None:
    call = action.call
    is_red = _is_red(action.text)
    # Most red checks are answered by an edit, and need no closer look.
    answer = next((it for it in after if it.is_check or it.event.changes_files), None)
    if is_red and action.check and not (answer and answer.is_check):
        return None
    output, steps = cleaned(action.text, call), steps_in(cleaned(action.line, call))
    misuse = None if is_red else _MISUSE.search(output)
    error = _SHELL_PREFIX.sub("", misuse[0].strip() if misuse else _error_in(output))
    if not (steps and error) or _CONFLICT.search(output):
        return None
    step = _step_at_fault(steps, error)
    end, remedy = _remedy(step, steps, after, is_red)
    span = (call, last.event) if (last := end or next(iter(after), None)) else None
    if step.command.only_looks and (missing := _MISSING_FILE.search(error)):
        path = missing[1].removeprefix("./")
        return Found("missing_path", path, call, error, path, span=span)
    if not misuse:
        if step.command.only_looks or action.is_scratch:
            return None
        # A red check is the command's fault only if it passes once it is given its setting.
        if is_red and not (remedy and remedy.endswith(f" {step.text}")):
            return None
        # With no exit code of its own, the error may be from a log that it printed.
        has_failed = call.status == "failed" or call.exit_code
        if not remedy and (action.check or not has_failed or not _ERROR.search(error)):
            return None
    name = step.name.partition(" ")[0] if _NO_PROGRAM.search(error) else step.name
    return Found(
        "failing_command", f"{name}\n{masked(error)}", call, error, step.text, remedy, span
    )


def _is_red(output: str) -> bool:
    """Return whether a check got as far as finding a fault in the code."""
    return bool(_RED_TEST.search(output) or lists_diagnostics(output) or broken_rules(output))


def _error_in(output: str) -> str:
    """Return the line that says what went wrong. A runner's verdict comes after its reason."""
    line = telling_line(output) or ""
    if line.startswith("! ["):  # git names the rejected branch, which differs from run to run.
        line = telling_line(output.partition("rejected]")[2]) or line
    reasons = output.partition("\nFAIL")[0].strip().splitlines() if line.startswith("FAIL") else []
    return reasons[-1].strip() if reasons else line


def _step_at_fault(steps: list[Step], error: str) -> Step:
    """Return the step that the error names most, or else the last that does any work."""
    named = set(_TOKEN.findall(error))

    def blame(step: Step) -> tuple[int, bool]:
        words = [word for word in step.text.split() if word.startswith("--")] + step.name.split()
        return len(named.intersection(words)), not step.command.only_looks

    return max(reversed(steps), key=blame)


def _remedy(
    failed: Step, beside: list[Step], after: list[Attempt], is_red: bool
) -> tuple[Attempt | None, str]:
    """Return the call that then did the step's job, and what was different about it.

    If files were edited first, or the same command simply worked, nothing was. A check that could
    not start has done its job once it finds a fault.
    """
    prepared = ""
    for attempt in after:
        if attempt.event.changes_files and attempt.is_edit:
            break
        failure = attempt.failure
        got_further = failure and failed.sort and not is_red and _is_red(failure.text)
        if (failure and not got_further) or not attempt.line:
            continue
        steps = steps_in(cleaned(attempt.line, attempt.event))
        new = [it for it in steps if it.text not in [old.text for old in beside]]
        if same := next((it for it in steps if it.text == failed.text), None):
            before = [it.text for it in steps[: steps.index(same)] if it in new and _prepares(it)]
            before = before or ([prepared] if prepared else [])
            return attempt, " && ".join([*before, failed.text]) if before else ""
        best = max(new, key=lambda it: _likeness(failed, it), default=None)
        if best and _likeness(failed, best) >= _LIKENESS:
            return attempt, best.text
        prepared = next((it.text for it in new if not it.command.only_looks), prepared)
    return None, ""


def _prepares(step: Step) -> bool:
    return not step.command.only_looks or step.name.partition(" ")[0] == "cd"


def _likeness(failed: Step, other: Step) -> float:
    """Return how surely a step is another try at the same job, from 0 to 1."""
    if failed.sort != other.sort or (other.command.only_looks and not failed.command.only_looks):
        return 0
    (program, *verbs), (other_program, *other_verbs) = failed.name.split(), other.name.split()
    # Another subcommand does another job, unless both are checks of one sort.
    if program == other_program and not (failed.sort or set(verbs) <= set(other_verbs)):
        return 0
    old, new = (_TOKEN.findall(it.text)[:60] for it in (failed, other))
    ratio = SequenceMatcher(None, old, new).ratio()
    is_wrapped = other.text.endswith(failed.text)
    return max(ratio, _LIKENESS) if failed.sort or is_wrapped else ratio
