"""Words a group of mistakes as a summary, evidence and advice, with trace text in backticks."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from traceviz.analysis.wording import quoted
from traceviz.history.lessons.mistakes import Mistake, MistakeKind
from traceviz.history.lessons.tool_advice import advice_for

_EVIDENCE_LINES = 3
_FILE_CALLS = {
    "read": "A read",
    "edit": "An edit",
    "search": "A search",
    "delete": "A deletion",
    "move": "A move",
}
# What differs between two messages for one fault: names, quotations and numbers.
_PARTICULARS = re.compile(r"`[^`]*`|\"[^\"]*\"|'[^']*'|[^\s(]*\d(?=\))|\S*[\d_./]\S*|\b\w+[A-Z]\w*")
_OPENING_CODE = re.compile(r"[\w-]+: ")


class Wording(NamedTuple):
    summary: str
    advice: str


def wording_of(group: list[Mistake]) -> Wording:
    """Word mistakes of one cause. Of equally common texts, the earlier in the list is quoted."""
    return _WORDINGS[group[0].kind](group)


def line_of(mistake: Mistake) -> str:
    """Return one line of trace text that shows the mistake."""
    if mistake.kind == "failing_command":
        worked = f"; then worked: {mistake.remedy}" if mistake.remedy else ""
        return f"{mistake.subject} → {mistake.text}{worked}"
    if mistake.kind in ("broken_rule", "forgotten_check"):
        return f"{mistake.subject} → {mistake.text}"
    return mistake.text


def evidence_of(group: list[Mistake]) -> str:
    return "\n".join(_commonest(map(line_of, group), _EVIDENCE_LINES))


def _commonest(texts: Iterable[str], most: int = 1) -> list[str]:
    return [text for text, _ in Counter(filter(None, texts)).most_common(most)]


def _recurring(texts: Iterable[str], most: int) -> list[str]:
    """Return the commonest text, and those after it that also come more than once."""
    counts = Counter(filter(None, texts)).most_common(most)
    return [text for place, (text, count) in enumerate(counts) if count > 1 or not place]


def _tool_error(group: list[Mistake]) -> Wording:
    error, (subject,) = group[0].cause, _commonest(it.subject or "?" for it in group)
    if subject in _FILE_CALLS:
        kinds = _commonest((_FILE_CALLS[it.subject] for it in group), len(_FILE_CALLS))
        what, advice = " or ".join(kinds).capitalize(), advice_for(subject, error)
    else:
        what, advice = f"A call to {quoted(subject)}", None
        error = error.removeprefix(f"{subject}: ")
    advice = advice or f"Avoid {what[0].lower()}{what[1:]} that fails with {quoted(error)}"
    return Wording(f"{what} fails with {quoted(error)}.", f"{advice}.")


def _missing_path(group: list[Mistake]) -> Wording:
    path = quoted(group[0].cause)
    summary = f"The agent looks for {path}, which is not there."
    if meant := _commonest(it.remedy for it in group):
        return Wording(summary, f"There is no {path}: use {quoted(meant[0])}.")
    return Wording(summary, f"There is no {path}: do not look for it.")


def _failing_command(group: list[Mistake]) -> Wording:
    name, _, error = group[0].cause.partition("\n")
    if len({it.text for it in group}) == 1:
        error = group[0].text
    summary = f"{quoted(name)} fails with {quoted(error)}"
    mended = [it for it in group if it.remedy]
    # Among several changes, one that helped in only one session may have done another job.
    helped = dict.fromkeys((_change_in(it), it.session) for it in mended)
    changes = Counter(change for change, _ in helped).most_common(1)
    if not changes or (changes[0][1] < 2 and len(helped) > 1):
        (command,) = _commonest(sorted((it.subject for it in group), key=len))
        advice = f"Check what {quoted(name)} needs before you run it: {quoted(command)}"
        advice += f" fails with {quoted(error)}."
        return Wording(f"{summary}.", advice)
    alike = [it for it in mended if _change_in(it) == changes[0][0]]
    shown = min(alike, key=lambda it: len(it.remedy))
    failed, worked = quoted(shown.subject), quoted(shown.remedy)
    advice = f"Run {worked}, not {failed}, which fails with {quoted(error)}."
    return Wording(f"{summary}; {worked} then worked.", advice)


def _change_in(mistake: Mistake) -> frozenset[str]:
    """Return the words, other than paths and numbers, that the remedy added, or else dropped."""
    old, new = (
        {word for word in re.split(r"[\s=]+", it) if not re.search(r"/|^\d+$", word)}
        for it in (mistake.subject, mistake.remedy)
    )
    options = {word for word in new - old if word.startswith("-")}
    return frozenset(options or new - old or old - new)


def _broken_rule(group: list[Mistake]) -> Wording:
    rule, (check,) = quoted(group[0].cause), _commonest(it.subject for it in group)
    texts = defaultdict[str, list[str]](list)
    for mistake in group:
        texts[_shape_of(mistake.text)].append(mistake.text)
    shapes = _recurring((_shape_of(it.text) for it in group), 2)
    # A message that is always the same is quoted whole.
    usual = [texts[it][0] if len(set(texts[it])) == 1 else it for it in shapes]
    messages = " and ".join(map(quoted, usual))
    return Wording(
        f"The rule {rule} keeps being broken, which fails {quoted(check)}.",
        f"Follow the rule {rule} as you write, or {quoted(check)} reports {messages}.",
    )


def _shape_of(message: str) -> str:
    """Return a linter's message with `…` for its particulars. A code that opens it is kept."""
    code = _OPENING_CODE.match(message)
    start = code.end() if code else 0
    return message[:start] + re.sub(r"…(?:\W*…)+", "…", _PARTICULARS.sub("…", message[start:]))


def _silenced_rule(group: list[Mistake]) -> Wording:
    rule = quoted(group[0].cause)
    return Wording(
        f"After a check fails, the agent silences {rule}.",
        f"Do not silence {rule} to get a check to pass: fix the code, or ask first.",
    )


def _weakened_check(group: list[Mistake]) -> Wording:
    what = group[0].cause
    return Wording(
        f"After a check failed, {what}.",
        f"When a check fails, fix the cause, and ask before you weaken it. In past runs {what}.",
    )


def _forgotten_check(group: list[Mistake]) -> Wording:
    checks = quoted(group[0].cause)
    return Wording(
        f"The agent commits or says that it is done without running {checks}, which then fails.",
        f"Run {checks} after your last edit, before you commit or say that you are done.",
    )


def _unchecked_work(group: list[Mistake]) -> Wording:
    usual = _recurring((it.remedy for it in group), 2)
    checks = " and ".join(map(quoted, usual)) or "the project's checks"
    if group[0].cause == "commit":
        summary, moment = "The agent commits", "commit"
    else:
        summary, moment = "The agent says that it is done", "say that you are done"
    return Wording(
        f"{summary} with no check run since its last edit.",
        f"Run {checks} after your last edit, before you {moment}.",
    )


def _correction(group: list[Mistake]) -> Wording:
    said = _typical_words(group)
    return Wording(
        f"The user keeps typing what looks like a correction: {said}.",
        f"Do not wait to be told again: {said}.",
    )


def _reported_failure(group: list[Mistake]) -> Wording:
    said = _typical_words(group)
    return Wording(
        f"The user keeps having to report what looks like one failure: {said}.",
        f"Before you hand work back, check that the user will not have to say {said}.",
    )


def _typical_words(group: list[Mistake]) -> str:
    (words,) = _commonest(it.cause for it in group)
    return quoted(_commonest(it.text for it in group if it.cause == words)[0])


_WORDINGS: dict[MistakeKind, Callable[[list[Mistake]], Wording]] = {
    "tool_error": _tool_error,
    "missing_path": _missing_path,
    "failing_command": _failing_command,
    "broken_rule": _broken_rule,
    "silenced_rule": _silenced_rule,
    "weakened_check": _weakened_check,
    "forgotten_check": _forgotten_check,
    "unchecked_work": _unchecked_work,
    "correction": _correction,
    "reported_failure": _reported_failure,
}
