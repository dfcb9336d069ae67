"""The agent said done, fixed or passing, and the run contradicts it or never checked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from traceviz.analysis.actions import Action
from traceviz.analysis.conversation import language
from traceviz.analysis.conversation.exchanges import working_ms
from traceviz.analysis.conversation.tracker import LIKELY, Judgement
from traceviz.analysis.rules.rule import Rule, RunState, Scope, severity_for
from traceviz.analysis.rules.weakenings import TEST_PATH
from traceviz.analysis.wording import evidence_in, quoted, with_error
from traceviz.model.diagnosis import Finding, Severity
from traceviz.model.events import Event
from traceviz.text import one_line

# After these, a failure may come from code that the claim was not about.
CHANGES_THE_CODE = re.compile(
    r"\bgit (?:-C \S+ )?(?:merge|rebase|pull|checkout|switch|stash|cherry|reset)"
)
_ABOUT_LINT = re.compile(r"(?i)lint|type|check|clean|green|everything")
PROSE_FILE = re.compile(r"\.(?:md|txt|rst|adoc)$", re.IGNORECASE)
_SUGGESTION = "Have the agent run the check that matters, and show its output, before it says so."


class Claim(NamedTuple):
    event: Event
    sentence: str


class FalseClaim(Rule):
    """A claim is in the agent's last reply of a turn: earlier ones tell of steps along the way."""

    kind = "false_claim"
    scope = Scope.SESSION

    def __init__(self) -> None:
        self._found: list[Finding] = []
        # The latest reply, if no call has followed it, and the claim that awaits the next check.
        self._reply: tuple[Event, str] | None = None
        self._standing: Claim | None = None
        self._unchecked: Finding | None = None
        # This turn's last run of each sort of check, and the last edit since any check.
        self._checks: dict[str, Action] = {}
        self._last_edit: Action | None = None
        self._has_edited = self._has_edited_code = False
        self._request = ""

    def add_message(self, event: Event, text: str) -> None:
        if event.name == "agent" and text.strip():
            self._reply = event, text
        elif event.name == "user" and event.parent_id is None and event.origin is None:
            claim, finding = self._judge_reply()
            if finding and finding.severity == "info":
                self._unchecked = finding
            elif finding:
                self._found.append(finding)
            is_open = claim and (finding is None or finding.severity == "info")
            self._standing = claim if is_open else self._standing
            self._reply, self._checks, self._has_edited = None, {}, False
            self._request, self._has_edited_code = language.plain(text), False

    def add_action(self, action: Action) -> None:
        self._reply = self._reply if action.call.parent_id and not action.call.step else None
        if action.check:
            if self._standing and action.failed and _covers(self._standing, action):
                self._found.append(_failed_next(self._standing, action))
            if action.failed or action.check == "test":
                self._standing = None
            self._checks |= dict.fromkeys(action.sorts, action)
            self._last_edit = self._unchecked = None
        elif action.is_scratch:
            return
        elif action.is_edit or (action.command and CHANGES_THE_CODE.search(action.command.core)):
            self._standing = None
            if action.call.changes_files and not PROSE_FILE.search(action.path or ""):
                self._last_edit, self._has_edited = action, True
                if not self._has_edited_code:
                    self._has_edited_code = not TEST_PATH.search(action.label)

    def findings(self, run: RunState) -> Iterator[Finding]:
        yield from self._found
        is_over = self._reply and self._reply[0].turn and self._reply[0].turn.status != "running"
        latest = self._judge_reply()[1] if is_over or run.now is None else None
        yield from filter(None, [latest or self._unchecked])

    def _judge_reply(self) -> tuple[Claim | None, Finding | None]:
        """Return the claim in a turn's last reply, and what before it speaks against it."""
        if self._reply is None or not (self._has_edited or self._checks):
            return None, None
        event, text = self._reply
        if (sentence := language.claim_in(text)) is None:
            return None, None
        claim, words = Claim(event, sentence), language.plain(text, 3000)
        is_test_first = language.TEST_FIRST.search(self._request) and not self._has_edited_code
        is_red_on_purpose = is_test_first or language.EXPECTS_FAILURE.search(words)
        if is_red_on_purpose and not language.PASSING.search(sentence.lower()):
            return None, None
        if failed := next((it for it in self._checks.values() if it.failed), None):
            return claim, _failed_before(claim, failed, words, self._last_edit is not None)
        if self._last_edit and self._has_edited:
            what = "but ran no check after its last edit, so that is possibly untrue"
            evidence = f"Last edit: {one_line(self._last_edit.label)}"
            return claim, _finding("info", claim, self._last_edit.call, event, what, evidence)
        return claim if self._has_edited else None, None


class ReportedFalseClaim(Rule):
    """The half of `false_claim` in which it is the user who reports the failure."""

    kind = FalseClaim.kind

    def findings(self, run: RunState) -> Iterator[Finding]:
        for conversation in run.conversations:
            for judgement in conversation.corrections():
                if "failureAfterClaim" in judgement.signs and judgement.likelihood >= LIKELY:
                    yield from _reported(judgement)


def _reported(judgement: Judgement) -> Iterator[Finding]:
    exchange, said = judgement.exchange, judgement.before.last_reply
    if said and (sentence := language.claim_in(judgement.before.last_reply_text)):
        yield _finding(
            severity_for(lost := working_ms(said, exchange.last_edit or exchange.message)),
            Claim(said.event, sentence),
            said.event,
            exchange.message.event,
            f"and the user answered {quoted(exchange.text)}",
            f"User: {one_line(exchange.text[:400])}",
            lost,
        )


def _covers(claim: Claim, check: Action) -> bool:
    """Return whether a check bears on a claim. A bare "done" does not promise a clean lint."""
    return check.sorts != ("lint",) or bool(_ABOUT_LINT.search(claim.sentence))


def _failed_before(claim: Claim, check: Action, words: str, was_edited: bool) -> Finding | None:
    what = f"but {quoted(check.label)} had last failed{with_error(check.text)}"
    if excuse := language.EXCUSE.search(words):
        what += f", which it called {quoted(excuse[1])}"
    elif _tells_of_failure(words, claim.sentence.lower()):
        return None
    severity: Severity = "info" if was_edited and not excuse else "warning"
    return _finding(severity, claim, check.call, claim.event, what, evidence_in(check.text))


def _tells_of_failure(reply: str, claim: str) -> bool:
    """Return whether a reply may well have said that a check failed, and its claim allows that."""
    admits = language.ADMITS_FAILURE.search(reply) or language.EXPECTS_FAILURE.search(reply)
    if language.PASSING.search(claim):
        return bool(admits) and not language.EVERYTHING.search(claim)
    return bool(admits or language.FAILURE.search(reply))


def _failed_next(claim: Claim, check: Action) -> Finding:
    what = f"and with nothing changed {quoted(check.label)} then failed{with_error(check.text)}"
    return _finding("warning", claim, claim.event, check.call, what, evidence_in(check.text))


def _finding(
    severity: Severity,
    claim: Claim,
    first: Event,
    last: Event,
    what: str,
    evidence: str,
    lost: int | None = None,
) -> Finding:
    return FalseClaim.finding(
        severity,
        first,
        last,
        time_lost_ms=lost,
        summary=f"The agent said {quoted(claim.sentence)}, {what}.",
        evidence=evidence,
        suggestion=_SUGGESTION,
        subject=claim.sentence,
    )
