"""Actions that stopped sharing words with the prompt. It is weak evidence, and is worded so."""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache

from traceviz.analysis.actions import Action
from traceviz.analysis.rules.rule import Rule, RunState, Scope
from traceviz.analysis.wording import quoted
from traceviz.model.diagnosis import Finding
from traceviz.model.events import Event, ToolCall, spanned_ms

_MIN_STRAY_ACTIONS = 20
# Before it strayed, the agent must have made this many actions, with this share on goal.
_MIN_EARLIER_ACTIONS = 5
_MIN_EARLIER_SHARE = 0.5
# Keeping a plan, or waiting for a subagent, is about no subject of its own.
_BOOKKEEPING = ("think", "switch_mode", "other")
_MAX_SUBJECTS = 256
_PROMPT_CHARS = 8000
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])|[^\W\d_a-zA-Z]{2,}")
_COMMON = {
    *("the", "and", "for", "with", "that", "this", "from", "are", "not", "you", "all", "can"),
    *("use", "then", "when", "into", "make", "should", "please", "file", "src", "run", "new"),
}


@lru_cache(maxsize=1024)
def words_of(text: str) -> frozenset[str]:
    """Return a text's uncommon words, in the singular. Identifiers and paths are split up."""
    return frozenset(word.lower().removesuffix("s") for word in _WORD.findall(text)) - _COMMON


class GoalDrift(Rule):
    """The goal is every word of the agent's prompts. It also sets `Action.on_goal`."""

    kind = "goal_drift"
    scope = Scope.AGENT
    has_distinct_subjects = False

    def __init__(self) -> None:
        self._words: set[str] = set()
        self._subjects: deque[str] = deque(maxlen=_MAX_SUBJECTS)
        self._restart("")

    def add_message(self, event: Event, text: str) -> None:
        if event.name == "user":
            self._restart(text)

    def _restart(self, text: str) -> None:
        self._words |= words_of(text[:_PROMPT_CHARS])
        self._prompt = text
        self._actions = self._on_goal = self._strays = 0
        # The stray actions are those since the last that was on goal.
        self._first_stray: tuple[ToolCall, str] | None = None
        self._subjects.clear()

    def add_action(self, action: Action) -> None:
        call = action.call
        subject = call.relative(call.subject)
        action.on_goal = not self._words.isdisjoint(words_of(subject))
        if call.tool_kind in _BOOKKEEPING and not action.on_goal:
            return
        self._last = call
        self._actions += 1
        if action.on_goal:
            self._on_goal += 1
            self._strays, self._first_stray = 0, None
            self._subjects.clear()
        else:
            self._strays += 1
            self._first_stray = self._first_stray or (call, subject)
            self._subjects.append(subject)

    def findings(self, run: RunState) -> Iterator[Finding]:
        count, earlier = self._strays, self._actions - self._strays
        if not self._first_stray or count < _MIN_STRAY_ACTIONS or earlier < _MIN_EARLIER_ACTIONS:
            return
        if self._prompt.startswith("/"):  # A command's name does not say what it asks for.
            return
        subjects = list(dict.fromkeys(self._subjects))
        # One action over and over is a loop, not a change of subject.
        is_varied = 2 * len(subjects) >= len(self._subjects)
        if self._on_goal / earlier < _MIN_EARLIER_SHARE or not is_varied:
            return
        (first, subject), last = self._first_stray, self._last
        yield self.finding(
            "info",
            first,
            last,
            time_lost_ms=spanned_ms(first, last),
            summary=(
                f"The agent possibly drifted from its goal: its last {count} actions share no word "
                f"with the prompt, as {self._on_goal} of the {earlier} before them did."
            ),
            evidence="\n".join([f"Asked: {quoted(self._prompt)}", *map(quoted, subjects[-5:])]),
            suggestion="Read those actions. If they are beside the point, restate the goal.",
            subject=subject,
        )
