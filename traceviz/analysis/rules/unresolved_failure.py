"""A run that ended with its last test, build or lint still failing."""

from collections.abc import Iterator

from traceviz.analysis.actions import Action
from traceviz.analysis.rules.rule import Rule, RunState
from traceviz.analysis.wording import evidence_in, quoted, with_error
from traceviz.model.diagnosis import Finding


class UnresolvedFailure(Rule):
    """It sees the whole run, since a later session can take over an earlier one's work."""

    kind = "unresolved_failure"

    def __init__(self) -> None:
        # By session. Its subagents work on the same files, so their checks count as its own.
        self._last_check: dict[str | None, Action] = {}
        self._last_tests: dict[str | None, Action] = {}
        self._edited_since: dict[str | None, bool] = {}

    def add_action(self, action: Action) -> None:
        session = action.call.session
        if action.check or action.is_edit:
            self._edited_since[session] = not action.check
        if action.check:
            self._last_check[session] = action
        if action.check == "test":
            self._last_tests[session] = action

    def findings(self, run: RunState) -> Iterator[Finding]:
        sessions, export = run.timeline.sessions, run.timeline.info.export
        if (run.now is not None and sessions.busy) or (export and export.ends_early):
            return
        latest_start = max((sessions[name].first_row for name in self._last_check), default=0)
        for name, check in self._last_check.items():
            # A session that began after this one's end, and ran checks, has taken the work over.
            turn, tests = sessions[name].last_turn, self._last_tests.get(name)
            if turn and turn.end_row is not None and turn.end_row < latest_start:
                continue
            # A lint that passes does not make up for tests that failed in the same turn.
            if not check.failed and tests and tests.call.turn is check.call.turn:
                check = tests
            if check.failed:
                failing = f"{quoted(check.label)} still failing{with_error(check.text)}"
                unchecked = " Later edits were never checked." if self._edited_since[name] else ""
                yield self.finding(
                    "warning",
                    check.call,
                    check.call,
                    summary=f"The run ended with {failing}.{unchecked}",
                    evidence=evidence_in(check.text),
                    suggestion="Run that check yourself before you take the work as done.",
                    subject=check.label,
                )
