"""A check that had failed, and was then silenced or bypassed in place of being mended.

It is no finding if one of the user's last two messages asked for it. A request is recognised by its
words, in English and, less well, in German and Japanese.
"""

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
    r"\b(?:suppress|silence|(?<!should )(?<!must )(?:ignore|skip)|disable|bypass|loosen|relax"
    r"|xfail|no-?lint|noqa|no-verify|turn (?:\S+ )?off|comment (?:\S+ )?out|quarantine"
    r"|expected failure|(?:we|you) should (?:ignore|skip)"
    r"|(?:remove|delete|drop) .{0,30}(?:test|assert))"
    r"|überspring|ignorier|deaktivier|unterdrück|スキップ|無視|無効|抑制"
)


@dataclass(slots=True, eq=False)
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
        self._requests: list[str] = []

    def add_message(self, event: Event, text: str) -> None:
        if event.name == "user" and event.parent_id is None:
            request = language.plain(text, 2000)
            self._requests = [*self._requests[1 - _REQUESTS_REMEMBERED :], request]

    def add_action(self, action: Action) -> None:
        if not (self._failing or action.command):
            return
        if self._open and action.is_edit:
            self._forget_undone(action)
        for sort, failing in self._failing.items() if action.outcome == "ok" else ():
            if (weakening := weakening_in(action, failing)) and not self._was_asked():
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

    def _was_asked(self) -> bool:
        return any(language.asks_for(it, _ASKS_FOR_IT) for it in self._requests)

    def _forget_undone(self, edit: Action) -> None:
        """Forget a weakening that was taken back before its check passed: it was a trial."""
        for sort, episode in list(self._open.items()):
            if episode.weakenings[-1].is_undone_by(edit):
                episode.weakenings.pop()
            if not episode.weakenings:
                self.episodes.remove(self._open.pop(sort))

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
