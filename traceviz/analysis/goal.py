"""Whether actions share a word with what was asked. It is weak evidence, and is worded so."""

import re
from collections.abc import Iterator

from traceviz.analysis import settings
from traceviz.analysis.actions import Action
from traceviz.analysis.report import Finding
from traceviz.analysis.wording import quoted
from traceviz.timeline.events import ToolCall, spanned_ms

_PROMPT_CHARS = 8000
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])|[^\W\d_a-zA-Z]{2,}")
_COMMON = {
    *("the", "and", "for", "with", "that", "this", "from", "are", "not", "you", "all", "can"),
    *("use", "then", "when", "into", "make", "should", "please", "file", "src", "run", "new"),
}


def words_of(text: str) -> set[str]:
    """Identifiers and paths are taken apart, and a plural counts as its singular."""
    return {word.lower().removesuffix("s") for word in _WORD.findall(text)} - _COMMON


class Goal:
    """One agent's goal: everything that it has been asked."""

    def __init__(self) -> None:
        self._words: set[str] = set()
        self._prompt = ""
        self._judged = self._on_goal = 0
        # The actions since the last that was on goal.
        self._astray: list[tuple[ToolCall, str]] = []

    def ask(self, prompt: str) -> None:
        self._words |= words_of(prompt[:_PROMPT_CHARS])
        self._prompt = prompt
        self._judged = self._on_goal = 0
        self._astray = []

    def add(self, action: Action) -> bool:
        call = action.call
        subject = call.relative(call.subject)
        on_goal = not self._words.isdisjoint(words_of(subject))
        self._judged += 1
        self._on_goal += on_goal
        if on_goal:
            self._astray = []
        else:
            self._astray.append((call, subject))
        return on_goal

    def findings(self) -> Iterator[Finding]:
        count = len(self._astray)
        earlier = self._judged - count
        if count < settings.DRIFT_ACTIONS or earlier < settings.MIN_ACTIONS:
            return
        subjects = list(dict.fromkeys(subject for _, subject in self._astray))
        # One action over and over is a loop, not a change of subject.
        if self._on_goal / earlier < settings.DRIFT_EARLIER_ADHERENCE or len(subjects) < count / 2:
            return
        first, last = self._astray[0][0], self._astray[-1][0]
        yield Finding(
            kind="goal_drift",
            severity="info",
            first_event=first.id,
            last_event=last.id,
            time_lost_ms=spanned_ms(first, last),
            summary=(
                f"The agent possibly drifted from its goal: its last {count} actions share no word "
                f"with the prompt, as {self._on_goal} of the {earlier} before them did."
            ),
            evidence="\n".join([f"Asked: {quoted(self._prompt)}", *map(quoted, subjects[-5:])]),
            suggestion="Read those actions. If they are beside the point, restate the goal.",
            session_id=last.session,
            subject=subjects[0],
        )
