"""Lint rules that were broken, and checks that were silenced or weakened."""

import re
from collections.abc import Iterator, Sequence

from traceviz.analysis.rules.weakened_check import Episode
from traceviz.analysis.rules.weakenings import Weakening
from traceviz.analysis.work_log import Attempt, Entry
from traceviz.history.lessons.find.found import Found
from traceviz.history.lessons.find.lint_output import broken_rules, silenced_rules
from traceviz.history.lessons.find.masking import cleaned
from traceviz.history.lessons.find.sequel import sequel
from traceviz.history.lessons.find.steps import steps_in
from traceviz.history.lessons.mistakes import MistakeKind
from traceviz.text import one_line

_CALLS_TO_MEND = 30
_FILE = re.compile(r"`[^`]*`")


def rule_breaks(entries: Sequence[Entry]) -> Iterator[Found]:
    """Yield a mistake when a check first names a rule. Until it is mended, it is the same one."""
    standing: dict[str, set[str]] = {}
    for position, entry in enumerate(entries):
        if not (isinstance(entry, Attempt) and entry.line and (entry.failure or standing)):
            continue
        call = entry.event
        if entry.failure is None:
            for step in steps_in(entry.line) if entry.is_check else ():
                standing.pop(step.name, None)
            continue
        steps = [it for it in steps_in(entry.line) if not it.command.only_looks]
        if not (steps and broken_rules(entry.failure.text)):
            continue
        rules = broken_rules(cleaned(entry.failure.text, call))
        check = max(steps, key=lambda it: (it.sort == "lint", it.sort is not None)).name
        new = [rule for rule in rules if not any(rule in it for it in standing.values())]
        standing[check] = set(rules)
        again = (it for it in sequel(entries, position, _CALLS_TO_MEND) if _runs(it, check))
        span = (call, end.event) if (end := next(again, None)) else None
        for rule in new:
            text, name = rules[rule], cleaned(check, call)
            yield Found("broken_rule", rule, call, text, name, span=span, shared_by=len(new))


def _runs(attempt: Attempt, check: str) -> bool:
    return any(step.name == check for step in steps_in(attempt.line))


def weakenings(episode: Episode) -> Iterator[Found]:
    """Return each thing that was done to a failing check, once however many edits it took.

    It has no cost in time: the harm is the fault that stays.
    """
    causes: dict[str, Found] = {}
    for weakening in episode.weakenings:
        call = weakening.action.call
        text = cleaned(_whole_line(weakening), call)
        rules = silenced_rules(text) if weakening.what.endswith("suppressed") else []
        what = _FILE.sub("a test file", re.sub(r" in `[^`]*`", "", weakening.what))
        kind: MistakeKind = "silenced_rule" if rules else "weakened_check"
        for cause in rules or [what]:
            causes.setdefault(cause, Found(kind, cause, call, text))
    return iter(causes.values())


def _whole_line(weakening: Weakening) -> str:
    """Return the line that its evidence begins, which was cut short and may have lost the rule."""
    start, action = weakening.evidence.removeprefix("+ "), weakening.action
    lines = (line for diff in action.diffs for line in (diff.new_text or "").splitlines())
    return next((it for it in map(one_line, [action.line, *lines]) if it.startswith(start)), start)
