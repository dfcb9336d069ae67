"""A tool's structured response, as what a person reads: text, images or a diff.

A response of an unknown shape is stored whole. Copies of the input are left out, and so is the
file that an edit was made in.
"""

from typing import Any

from traceviz.agents.claude.hooks.payloads import Fields
from traceviz.agents.claude.hooks.updates import text_block
from traceviz.agents.claude.tools import SPAWNING_TOOLS, kind_of

_COPIED_BY_EDITS = {
    *("originalFile", "originalFileContents", "original_file", "updated_file"),
    *("structuredPatch", "content", "oldString", "newString", "edits", "new_source"),
}


def result_fields(payload: Fields) -> dict[str, Any]:
    """The `rawOutput` and `content` of the call that a `PostToolUse` payload reports."""
    tool, response = payload.text("tool_name"), payload.part("tool_response")
    if blocks := payload.parts("tool_response"):
        return _from_blocks(blocks) or {"rawOutput": payload["tool_response"]}
    if tool in SPAWNING_TOOLS and (report := _from_blocks(response.parts("content"))):
        return report
    if kind_of(tool) == "edit" and response:
        return _edit(response)
    if tool in ("Bash", "PowerShell") and (printed := _printed(response)) is not None:
        return {"rawOutput": printed}
    if tool == "Read" and (file := _file(response.part("file"))):
        return file
    return {"rawOutput": payload.get("tool_response")}


def text_of(answer: object) -> str:
    """The text of a string or of a list of content blocks."""
    if isinstance(answer, str):
        return answer
    return "\n\n".join(block.text("text") for block in Fields(blocks=answer).parts("blocks"))


def _printed(response: Fields) -> str | None:
    """A command that went into the background has no output yet, only the id of its task."""
    if "stdout" not in response or response.get("backgroundTaskId"):
        return None
    return "\n".join(filter(None, (response.text("stdout"), response.text("stderr"))))


def _file(file: Fields) -> dict[str, Any] | None:
    if file.text("base64") and file.text("type").startswith("image/"):
        return {"content": [{"type": "content", "content": _image(file["type"], file["base64"])}]}
    return {"rawOutput": file.text("content")} if "content" in file else None


def _edit(response: Fields) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "rawOutput": {key: value for key, value in response.items() if key not in _COPIED_BY_EDITS}
    }
    # From its input alone, writing over a file would look like creating one.
    if response.text("type") == "update" and response.text("originalFile"):
        texts = {"oldText": response["originalFile"], "newText": response.text("content")}
        fields["content"] = [{"type": "diff", "path": response.text("filePath"), **texts}]
    return fields


def _from_blocks(blocks: list[Fields]) -> dict[str, Any] | None:
    converted = [_block(block) for block in blocks]
    return {"rawOutput": converted} if converted and all(converted) else None


def _block(block: Fields) -> dict[str, str] | None:
    if block.text("type") == "text":
        return text_block(block.text("text"))
    source = block.part("source")
    if block.text("type") == "image" and (data := source.text("data") or block.text("data")):
        return _image(source.text("media_type") or block.text("mimeType"), data)
    return None


def _image(mime_type: str, data: str) -> dict[str, str]:
    return {"type": "image", "mimeType": mime_type, "data": data}
