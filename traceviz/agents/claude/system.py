"""The `system` records and hooks' attachments that belong in the story."""

from typing import Any

from traceviz.agents.json_lines import whole_number
from traceviz.model.updates import At, Notice

_HOOK_TEXT_KEYS = ("blockingError", "content", "message", "stderr")


def system_notice(at: At, record: dict[str, Any]) -> Notice | None:
    subtype, content = record.get("subtype"), record.get("content")
    if subtype == "compact_boundary":
        about = record.get("compactMetadata")
        trigger, tokens = _dig(about, "trigger"), whole_number(_dig(about, "preTokens"))
        text = "Context compacted" + (f" ({trigger})" if trigger else "")
        text += f" at {tokens:,} tokens" if tokens is not None else ""
        return Notice(*at, "compaction", text, "compaction", begins=True)
    if subtype == "api_error":
        return Notice(*at, "notice", _retry_text(record), status="failed")
    if subtype == "stop_hook_summary" and isinstance(errors := record.get("hookErrors"), list):
        detail = "\n".join(map(str, errors))
        return Notice(*at, "hook", "Stop", status="failed", detail=detail) if errors else None
    if record.get("level") in ("warning", "error") and isinstance(content, str):
        return Notice(
            *at, "notice", content, status="failed" if record["level"] == "error" else None
        )
    return None


def attachment_notice(at: At, attachment: dict[str, Any], parent: str | None) -> list[Notice]:
    """Return a notice for a hook that blocked something, failed, or spoke to the agent."""
    failed = str(attachment.get("type")).endswith(("_error", "_execution", "_continuation"))
    if not failed and attachment.get("type") != "hook_additional_context":
        return []
    told = next(filter(None, map(attachment.get, _HOOK_TEXT_KEYS)), "")
    told = told.get("blockingError", told) if isinstance(told, dict) else told
    detail = "\n".join(map(str, told)) if isinstance(told, list) else str(told)
    name = str(attachment.get("hookName") or attachment.get("hookEvent") or "A hook")
    return [Notice(*at, "hook", name, None, "failed" if failed else None, detail, parent=parent)]


def _retry_text(record: dict[str, Any]) -> str:
    error = record.get("error")
    text = f"API error {_spelled(_dig(error, 'status')) or ''}".rstrip()
    if attempt := _spelled(record.get("retryAttempt")):
        text += f", retry {attempt}" + (
            f" of {_spelled(record['maxRetries'])}" if "maxRetries" in record else ""
        )
    while isinstance(error, dict) and not isinstance(error.get("message"), str):
        error = error.get("error") or error.get("cause")
    return f"{text}: {error['message']}" if isinstance(error, dict) else text


def _spelled(value: Any) -> Any:
    return whole_number(value) or value


def _dig(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None
