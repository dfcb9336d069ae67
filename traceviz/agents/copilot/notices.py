"""The records that are neither message nor call, but belong in the story."""

import re
from collections.abc import Callable

from traceviz.agents.copilot.tools import output_of
from traceviz.agents.copilot.wire import Data, count, string
from traceviz.agents.markup import tagged
from traceviz.model.updates import At, Notice
from traceviz.text import UUID

# A session is named by its id, or by its title in quotes and then its id in brackets.
_FORKED_FROM = re.compile(rf'Forked from (?:".*?" \()?({UUID.pattern})', re.DOTALL)


def fork_origin(data: Data) -> str | None:
    """Return the id of the session that a `session.info` says this one was forked from."""
    found = _FORKED_FROM.match(string(data.message)) if data.info_type == "fork" else None
    return found[1] if found else None


def _compaction(at: At, data: Data) -> Notice:
    if data.success is False:
        return Notice(*at, "notice", "Compaction failed", status="failed", detail=output_of(data))
    text = "Context compacted" + (f" ({data.trigger})" if string(data.trigger) else "")
    if tokens := count(data.pre_compaction_tokens):
        text += f" at {tokens:,} tokens"
    return Notice(*at, "compaction", text, detail=string(data.summary_content))


def _truncation(at: At, data: Data) -> Notice:
    return Notice(*at, "notice", "Old messages were dropped from the context")


def _info(at: At, data: Data) -> Notice | None:
    """A rewind has removed the turns that it undid from the file, so only this tells of them."""
    return _warning(at, data) if data.info_type in ("rewind", "fork") else None


def _warning(at: At, data: Data) -> Notice | None:
    return Notice(*at, "notice", data.message) if string(data.message) else None


def _hook_end(at: At, data: Data) -> Notice | None:
    if data.success is not False:
        return None
    return Notice(*at, "hook", string(data.hook_type) or "A hook", None, "failed", output_of(data))


def _notification(at: At, data: Data) -> Notice | None:
    text = tagged(string(data.content), "system_notification") or string(data.content)
    return Notice(*at, "notice", text) if text else None


# By the record's type.
NOTICES: dict[str, Callable[[At, Data], Notice | None]] = {
    "session.compaction_complete": _compaction,
    "session.truncation": _truncation,
    "session.info": _info,
    "session.warning": _warning,
    "hook.end": _hook_end,
    "system.notification": _notification,
}
