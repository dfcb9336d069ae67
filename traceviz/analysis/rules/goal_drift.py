"""Whether actions share a word with what was asked. It is weak evidence, and is worded so."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from traceviz.analysis import settings
from traceviz.analysis.actions import Action
from traceviz.analysis.wording import quoted
from traceviz.model.diagnosis import Finding, time_of
from traceviz.model.events import ToolCall, spanned_ms

_PROMPT_CHARS = 8000
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])|[^\W\d_a-zA-Z]{2,}")
_COMMON = {
    *("the", "and", "for", "with", "that", "this", "from", "are", "not", "you", "all", "can"),
    *("use", "then", "when", "into", "make", "should", "please", "file", "src", "run", "new"),
}


def words_of(text: str) -> set[str]:
    """Identifiers and paths are taken apart, and a plural counts as its singular."""
    return {word.lower().removesuffix("s") for word in _WORD.findall(text)} - _COMMON


@dataclass(slots=True)
class _Astray:
    """The actions since the last that was on goal."""

    first: ToolCall
    last: ToolCall
    first_subject: str
    count: int = 0
    subjects: deque[str] = field(default_factory=lambda: deque(maxlen=settings.REMEMBERED))


class Goal:
    """One agent's goal: everything that it has been asked."""

    def __init__(self) -> None:
        self._words: set[str] = set()
        self._prompt = ""
        self._judged = self._on_goal = 0
        self._astray: _Astray | None = None

    def ask(self, prompt: str) -> None:
        self._words |= words_of(prompt[:_PROMPT_CHARS])
        self._prompt = prompt
        self._judged = self._on_goal = 0
        self._astray = None

    def add(self, action: Action) -> bool:
        call = action.call
        subject = call.relative(call.subject)
        on_goal = not self._words.isdisjoint(words_of(subject))
        self._judged += 1
        self._on_goal += on_goal
        if on_goal:
            self._astray = None
        else:
            astray = self._astray = self._astray or _Astray(call, call, subject)
            astray.last, astray.count = call, astray.count + 1
            astray.subjects.append(subject)
        return on_goal

    def findings(self) -> Iterator[Finding]:
        if (astray := self._astray) is None:
            return
        count = astray.count
        earlier = self._judged - count
        if count < settings.DRIFT_ACTIONS or earlier < settings.MIN_ACTIONS:
            return
        subjects = list(dict.fromkeys(astray.subjects))
        # One action over and over is a loop, not a change of subject.
        is_varied = 2 * len(subjects) >= len(astray.subjects)
        if self._on_goal / earlier < settings.DRIFT_EARLIER_ADHERENCE or not is_varied:
            return
        first, last = astray.first, astray.last
        yield Finding(
            kind="goal_drift",
            severity="info",
            first_event=first.id,
            last_event=last.id,
            timestamp=time_of(last),
            time_lost_ms=spanned_ms(first, last),
            summary=(
                f"The agent possibly drifted from its goal: its last {count} actions share no word "
                f"with the prompt, as {self._on_goal} of the {earlier} before them did."
            ),
            evidence="\n".join([f"Asked: {quoted(self._prompt)}", *map(quoted, subjects[-5:])]),
            suggestion="Read those actions. If they are beside the point, restate the goal.",
            session_id=last.session,
            subject=astray.first_subject,
        )
