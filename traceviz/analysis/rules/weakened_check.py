"""A check that had failed, and was then silenced or bypassed in place of being mended."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from traceviz.analysis.actions import Action
from traceviz.analysis.conversation import language
from traceviz.analysis.rules.rule import Rule, RunState, Scope
from traceviz.analysis.rules.weakenings import Weakening, weakening_in
from traceviz.analysis.wording import quoted
from traceviz.model.diagnosis import Finding
from traceviz.model.events import Event
from traceviz.shell.outputs import reports_failure
from traceviz.text import mend_all

_REQUESTS_REMEMBERED = 2
_LINES_SHOWN = 4
_COMMITS = re.compile(r"\bgit (?:-C \S+ )?(?:commit|push)\b")
_ASKS_FOR_IT = re.compile(
    r"(?<!n't )(?<!not )(?<!never )(?<!no )(?<!without )\b(?:suppress|silence|ignore|skip|disable"
    r"|bypass|loosen|relax|xfail|no-?lint|noqa|no-verify"
    r"|(?:remove|delete|drop) .{0,30}(?:test|assert))"
)


@dataclass(slots=True)
class Episode:
    """What was done to one failing check, and the run of it that then passed."""

    failing: Action
    weakenings: list[Weakening]
    passing: Action | None = None


class WeakenedCheck(Rule):
    """Subagents work on their session's files, so they count. It sets `Action.is_weakened`."""

    kind = "weakened_check"
    scope = Scope.SESSION

    def __init__(self) -> None:
        # By sort of check, its last failure; and what has been done about that.
        self._failing: dict[str, Action] = {}
        self._open: dict[str, Episode] = {}
        self.episodes: list[Episode] = []
        self._was_asked: list[bool] = []

    def add_message(self, event: Event, text: str) -> None:
        if event.name == "user" and event.parent_id is None:
            asks = bool(_ASKS_FOR_IT.search(language.plain(text, 2000)))
            self._was_asked = [*self._was_asked[1 - _REQUESTS_REMEMBERED :], asks]

    def add_action(self, action: Action) -> None:
        if not (self._failing or action.command):
            return
        for sort, failing in self._failing.items() if action.outcome == "ok" else ():
            if (weakening := weakening_in(action, failing)) and not any(self._was_asked):
                if sort not in self._open:
                    self.episodes.append(self._open.setdefault(sort, Episode(failing, [])))
                self._open[sort].weakenings.append(weakening)
                break
        for sort in _sorts_of(action):
            if action.failed or sort == "report":
                self._failing[sort] = action
                continue
            self._failing.pop(sort, None)
            if episode := self._open.pop(sort, None):
                episode.passing, action.is_weakened = action, True

    def findings(self, run: RunState) -> Iterator[Finding]:
        for episode in self.episodes:
            first, *_ = weakenings = episode.weakenings
            passed = ", and then it passed" if episode.passing else ""
            files = {it.path: None for it in weakenings if it.path}
            yield self.finding(
                "warning",
                first.action.call,
                (episode.passing or weakenings[-1].action).call,
                summary=f"After {quoted(episode.failing.label)} failed, {first.what}{passed}.",
                evidence="\n".join(it.evidence for it in weakenings[:_LINES_SHOWN]),
                suggestion="Review that change. If the check was right, the fault is still there.",
                subject=episode.failing.label,
                files=mend_all(list(files)),
            )


def _sorts_of(action: Action) -> tuple[str, ...]:
    """Return the sorts of check that an action is. A commit runs hooks; a CI log is a report."""
    if action.check or action.command is None:
        return action.sorts
    if _COMMITS.search(action.command.core):
        return ("commit",)
    is_ci_log = action.command.core.startswith(("gh run", "gh pr checks", "glab ci"))
    return ("report",) if is_ci_log and reports_failure(action.text) else ()
