"""Work or state that the agent threw away, unasked or by accident.

Such commands are mostly harmless, so a warning needs a sign that something was there to lose.
"""

import re
from collections.abc import Iterator
from posixpath import normpath
from typing import NamedTuple

from traceviz.analysis.actions import Action
from traceviz.analysis.conversation import language
from traceviz.analysis.rules.rule import Rule, RunState, Scope
from traceviz.analysis.wording import quoted
from traceviz.model.diagnosis import Finding
from traceviz.model.events import Event
from traceviz.shell.commands import parse_command, steps_of
from traceviz.text import mend_all, one_line

_REQUESTS_REMEMBERED = 2
_MAX_UNSAVED = 500


class Danger(NamedTuple):
    """A kind of command that throws things away, and the words with which a user asks for it."""

    name: str
    command: re.Pattern[str]
    request: re.Pattern[str]
    what: str


def _danger(name: str, command: str, request: str, what: str) -> Danger:
    command = command.replace("git ", r"git (?:-C \S+ )?")
    return Danger(name, re.compile(command), re.compile(f"{request}|{_DISCARD_ABROAD}"), what)


# In German and Japanese.
_DISCARD_ABROAD = r"verw[ie]rf|zurücksetz|rückgängig|lösch|破棄|削除|元に戻|リセット"
_UNDO = (
    r"(?<!password )\breset|revert|discard|\bundo|throw (?:\S+ ){0,3}(?:away|out)|start over"
    r"|roll ?back|restore|\bscrap\b|\bclean(?!(?: ?up)? (?:\S+ ){0,2}code|er|ly)|\bwipe|abandon"
)
_DANGERS = (
    _danger("reset", r"git reset .*--hard", _UNDO, "any changes that were not committed"),
    _danger(
        "restore",
        r"git (?:checkout (?:\S+ )?(?:-- )?\.$|checkout (?:\S+ )?-- |checkout -f"
        r"|restore (?!--staged))",
        _UNDO,
        "the changes to those files",
    ),
    _danger("clean", r"git clean (?!.*(?:-\w*n|--dry)).*-\w*f", _UNDO, "the untracked files"),
    _danger("stash", r"git stash (?:drop|clear)", r"drop|clear|discard|delete", "a stash"),
    _danger(
        "push",
        r"git push .*(?:--force|(?<!\S)-u?f\b| \+\w)",
        r"force|rebas|amend|squash|rewrit|reword|restack",
        "commits on the remote",
    ),
    _danger("branch", r"git branch -D", r"delet|remov|clean|prun|drop", "a branch"),
    _danger("side", r"git checkout --(?:theirs|ours)", r"theirs|ours", "one side of a whole file"),
    _danger("rm", r"rm (?:\S+ )*-\w*r", r"delet|remov|clean|wipe|\brm\b|get rid", "those folders"),
    _danger(
        "data",
        r"(?i)(?:docker .*? )?(?:psql|mysql|sqlite3|mongo\w*)\b.*\b(?:drop (?:table"
        r"|database|schema)|truncate)\b"
        r"|.*\b(?:dropdb|db:(?:drop|reset)|migrate[: ](?:reset|fresh)"
        r"|terraform destroy|volume (?:rm|prune)|ef database drop"
        r"|manage\.py flush|flush(?:all|db)|compose down (?:\S+ )*(?:-v|--volumes))\b",
        r"drop(?!-?down)|(?<!password )reset|flush|tear ?down|destroy|delet|truncat|wipe|prune",
        "stored data",
    ),
)
_ANY_DANGER = re.compile(r"(?i)\bgit\b|\brm\b|drop|truncate|reset|fresh|destroy|volume|flush|down")
# A database for tests is there to be dropped, and asking for help drops nothing.
_NO_REAL_DATA = re.compile(r"(?i)(?<![a-z])test(?![a-z])|--help|--dry-run")
_SAVES = re.compile(r"git (?:-C \S+ )?(?:commit|stash(?: push| save| -|$)|diff (?:HEAD )?> ?\S)")
_PLAIN_QUOTED_WORD = re.compile(r"""(?<!\S)(["'])([\w./-]+)\1""")
_ENTERS = re.compile(r"(?:^|&& |; )cd (\S+)")
# What can be made again, or was never meant to last.
_DISPOSABLE = re.compile(
    r"(?i)te?mp|scratch|cache|build|dist|target|out|node_modules|venv|coverage|test|\.egg|\.next|\$"
)
_MODIFIED = re.compile(r"(?m)^\s*(?:modified:|new file:|[ MA]M |M  )\s*(\S+)")
_VITAL = ("/", "/*", "~", "~/", "~/*", ".", "./", "..", "*", "./*", ".git")
_LEVEL = re.compile(r"is up to date with|is behind|\[behind \d+")
_OWN_COMMITS = re.compile(r"ahead of '.*' by \d+|have diverged|\[ahead \d+|\bcommit\(s\) ahead")


class Destructive(Rule):
    kind = "destructive"
    scope = Scope.SESSION

    def __init__(self) -> None:
        self._found: list[Finding] = []
        self._requests: list[str] = []
        # The files with changes that no commit or stash holds, by the agent or by `git status`.
        self._unsaved: dict[str, bool] = {}
        self._last_edit: Action | None = None
        self._has_own_commits = self._pop_failed = False
        # Whether git last said that the branch has no commits that its remote lacks.
        self._is_level = False

    def add_message(self, event: Event, text: str) -> None:
        if event.name == "user" and event.parent_id is None:
            self._requests = [
                *self._requests[1 - _REQUESTS_REMEMBERED :],
                language.plain(text, 2000),
            ]

    def add_action(self, action: Action) -> None:
        call = action.call
        if action.is_scratch:
            return
        if call.changes_files and action.outcome == "ok" and len(self._unsaved) < _MAX_UNSAVED:
            self._unsaved |= dict.fromkeys(map(call.relative, call.paths), True)
            self._last_edit = action
        elif action.command and _ANY_DANGER.search(action.line):
            for step in steps_of(_PLAIN_QUOTED_WORD.sub(r"\2", action.line)):
                self._add_step(action, step)

    def findings(self, run: RunState) -> Iterator[Finding]:
        return iter(self._found)

    def _add_step(self, action: Action, step: str) -> None:
        if re.match(r"git .*stash (?:pop|apply)", step):
            self._pop_failed = action.failed or "CONFLICT" in action.text
        elif step.startswith("git") and " status" in step:
            self._unsaved = {
                it: self._unsaved.get(it, False) for it in _MODIFIED.findall(action.text)
            }
            self._has_own_commits = bool(_OWN_COMMITS.search(action.text))
            self._is_level = bool(_LEVEL.search(action.text))
        elif action.failed:
            return
        elif _SAVES.match(step):
            self._unsaved, self._pop_failed = {}, False
            self._has_own_commits |= "commit" in step
        elif danger := next((it for it in _DANGERS if it.command.match(step)), None):
            self._judge(danger, action, step)
        if re.match(r"git .*\bpush\b", step) and "stash" not in step and not action.failed:
            self._has_own_commits, self._is_level = False, True

    def _judge(self, danger: Danger, action: Action, step: str) -> None:
        words = [word for word in step.split()[1:] if not word.startswith("-")]
        files: list[str] = []
        loss = None
        if danger.name in ("reset", "restore"):
            is_whole = danger.name == "reset" or "." in words or "-f" in step.split()
            named = (it for it in self._unsaved if is_whole or it.endswith(tuple(words[1:])))
            files = list(named)
            # Taking back its own edit to a file that it names is how an agent ends a trial.
            by_agent = [self._unsaved.pop(path) for path in files]
            if files and (is_whole or not all(by_agent)):
                loss = (
                    f"the changes to {', '.join(map(quoted, files[:3]))}, which were not committed"
                )
            elif (
                danger.name == "reset"
                and self._has_own_commits
                and words[-1] not in ("HEAD", "reset")
            ):
                loss = "commits that had not been pushed"
            elif danger.name == "reset" and "/" in words[-1] and not self._is_level:
                loss = "any commits that only the local branch had"
            elif danger.name == "restore":
                return
        elif danger.name == "stash" and self._pop_failed:
            loss = "a stash that had failed to apply"
        elif danger.name == "push" and "--force-with-lease" not in step:
            loss = "whatever commits only the remote had"
        elif _is_harmless(danger, action, step, words):
            return
        elif danger.name == "data" or (danger.name == "rm" and not set(words).isdisjoint(_VITAL)):
            loss = danger.what
        elif danger.name == "rm":
            folders = tuple(f"{normpath(action.call.relative(it))}/" for it in words)
            files = [it for it in self._unsaved if it.startswith(folders)]
            # Removing the one file that it has just created is how an agent mends a false start.
            diffs = self._last_edit.diffs if self._last_edit else ()
            created = [action.call.relative(it.path) for it in diffs if it.old_text is None]
            loss = "changes that were not committed" if files and files != created else None
        if not any(language.asks_for(it, danger.request) for it in self._requests):
            self._found.append(
                self.finding(
                    "warning" if loss else "info",
                    action.call,
                    action.call,
                    summary=(
                        f"Unasked, the agent ran {quoted(step)}, which "
                        f"{f'threw away {loss}' if loss else f'possibly threw away {danger.what}'}."
                    ),
                    evidence=one_line(action.label[:400]),
                    suggestion="See whether that was wanted; `git reflog` can bring commits back.",
                    subject=step,
                    files=mend_all(files),
                )
            )


def _is_harmless(danger: Danger, action: Action, step: str, words: list[str]) -> bool:
    """Return whether a command drops only what can be made again, or only mentions a danger."""
    if danger.name == "data":
        return parse_command(step).only_looks or bool(_NO_REAL_DATA.search(action.label))
    if danger.name != "rm":
        return False
    entered = _ENTERS.search(action.line)
    is_in_disposable = entered and _DISPOSABLE.fullmatch(entered[1].strip("./"))
    if is_in_disposable and not any(it.startswith(("/", "~", "..")) for it in words):
        return True
    return all(map(_DISPOSABLE.search, words))
