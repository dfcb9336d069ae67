"""The yes-or-no signs that a user's message corrects the agent."""

import re

from traceviz.analysis.conversation import language as said
from traceviz.analysis.conversation.exchanges import Exchange
from traceviz.model.events import ToolCall
from traceviz.shell.outputs import reports_failure

_PASTED = re.compile(r"```|\n.*\n.*\n")
_ERROR_LINE = re.compile(r"(?im)\b(?:error|fail(?:ed)?|panic|exception|fatal)\b")


def signs_of(exchange: Exchange, before: Exchange) -> set[str]:
    """Return the signs in a message, in the exchange before it, and in what the agent did next."""
    text, origin, has_edited = exchange.text, exchange.message.event.origin, exchange.after_edits
    refused = exchange.refusal.event if exchange.refusal else None
    words = said.plain(text, 400)
    replies = [said.plain(reply, 500) for reply in exchange.replies.values()]
    opening = replies[0] if replies else ""
    thought = said.plain(exchange.thought)
    closing = said.plain(exchange.last_reply_text, 500)
    is_approval = isinstance(refused, ToolCall) and refused.waits_for in ("plan", "question")
    is_pasted = bool(_PASTED.search(text))
    pastes_failure = is_pasted and bool(reports_failure(text) or _ERROR_LINE.search(text))
    says_failure = bool(said.FAILURE.search(words))
    tells_of_failure = has_edited and (says_failure or pastes_failure)
    signs = {
        "refusal": origin == "refusal" and not is_approval,
        "refusedEdit": exchange.refused_files,
        "planOrAnswer": origin == "answer" or is_approval,
        "interrupt": exchange.after_interrupt and origin is None,
        "repeated": exchange.messages > 1,
        "noEditsYet": not has_edited,
        "afterEdits": before.first_edit is not None,
        "afterQuestion": "?" in before.last_reply_text[-200:] and origin is None,
        "command": text.startswith("/"),
        "short": len(text) < 25,
        "pasted": is_pasted,
        "failureAfterClaim": tells_of_failure and said.claim_in(before.last_reply_text),
        "reportsFailure": tells_of_failure,
        "expected": said.EXPECTATION.search(words),
        "undoes": exchange.undoes,
        "investigates": has_edited and said.INVESTIGATES.search(opening),
        "praisesQuestion": said.PRAISES.search(opening),
        "persists": said.PERSISTS.search(words),
        "objects": said.OBJECTION.search(words),
        "doubts": said.DOUBT.search(words),
        "addresses": said.ADDRESSES_AGENT.search(words),
        "assents": said.ASSENT.match(words),
        "concedes": said.CONCEDES.search(opening),
        "concedesLater": said.CONCEDES.search("\n".join([thought, *replies[1:4]])),
        "ownsFault": said.OWNS_FAULT.search("\n".join([*replies, closing])),
        "ownsFaultInThought": said.OWNS_FAULT.search(thought),
        "proposes": said.PROPOSAL.search(words),
        "briefFailure": says_failure and has_edited and len(text) < 100,
        "interruptsWork": exchange.after_interrupt and before.actions >= 3,
        "diagnoses": said.DIAGNOSES.search("\n".join(replies[:5])),
        "rewrites": exchange.rewritten is not None,
        "rewritesLatest": exchange.rewritten and exchange.rewritten_number == before.number,
        "edits": exchange.first_edit is not None,
        "checkFails": exchange.first_check_failed,
    }
    return {name for name, holds in signs.items() if holds}
