"""Converts a tool's structured response into what a person reads: text, images or a diff.

A response of an unknown shape is stored whole. Copies of the input are left out, and so is the
file that an edit was made in.
"""

from typing import Any

from traceviz.agents.claude.hooks.payloads import JsonObject
from traceviz.agents.claude.tools import SPAWNING_TOOLS, kind_of
from traceviz.capture.envelope import text_block

_COPIED_BY_EDITS = {
    *("originalFile", "originalFileContents", "original_file", "updated_file"),
    *("structuredPatch", "content", "oldString", "newString", "edits", "new_source"),
}


def result_fields(payload: JsonObject) -> dict[str, Any]:
    """Return the `rawOutput` and `content` of the call that a `PostToolUse` payload reports."""
    tool, response = payload.text("tool_name"), payload.child("tool_response")
    if blocks := payload.children("tool_response"):
        return {"rawOutput": _convert_blocks(blocks) or payload["tool_response"]}
    if tool in SPAWNING_TOOLS and (report := _convert_blocks(response.children("content"))):
        return {"rawOutput": report}
    if kind_of(tool) == "edit" and response:
        return _edit(response)
    # A command that went into the background has no output yet, only the id of its task.
    has_output = "stdout" in response and not response.get("backgroundTaskId")
    if tool in ("Bash", "PowerShell") and has_output:
        streams = response.text("stdout"), response.text("stderr")
        return {"rawOutput": "\n".join(filter(None, streams))}
    file = response.child("file")
    if tool == "Read" and file.text("base64") and file.text("type").startswith("image/"):
        return {"content": [{"type": "content", "content": _image(file["type"], file["base64"])}]}
    if tool == "Read" and "content" in file:
        return {"rawOutput": file.text("content")}
    return {"rawOutput": payload.get("tool_response")}


def recorded_diff(response: JsonObject) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Return an edit's recorded hunks, if any, as its `content` and its `traceviz.diffs`."""
    hunks = [
        (hunk["oldStart"], hunk["newStart"], list(map(str, hunk["lines"])))
        for hunk in response.children("structuredPatch")
        if [type(hunk.get(key)) for key in ("oldStart", "newStart", "lines")] == [int, int, list]
    ]
    if not (hunks and response.text("filePath")):
        return {}, []
    from traceviz.agents.patches import diff_of_hunks  # Only an edit waits for this.

    diff = diff_of_hunks(response["filePath"], hunks)
    texts = {"oldText": diff.old_text, "newText": diff.new_text}
    return {"content": [{"type": "diff", "path": diff.path, **texts}]}, [{"hunks": diff.hunks}]


def text_of(answer: object) -> str:
    """Return the text of a string or of a list of content blocks."""
    if isinstance(answer, str):
        return answer
    return "\n\n".join(block.text("text") for block in JsonObject(blocks=answer).children("blocks"))


def _edit(response: JsonObject) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "rawOutput": {key: value for key, value in response.items() if key not in _COPIED_BY_EDITS}
    }
    # From its input alone, writing over a file would look like creating one.
    if response.text("type") == "update" and response.text("originalFile"):
        texts = {"oldText": response["originalFile"], "newText": response.text("content")}
        fields["content"] = [{"type": "diff", "path": response.text("filePath"), **texts}]
    return fields


def _convert_blocks(blocks: list[JsonObject]) -> list[dict[str, str]]:
    """Convert text and image blocks. Returns nothing if any block is of another type."""
    converted = []
    for block in blocks:
        source = block.child("source")
        if block.text("type") == "text":
            converted.append(text_block(block.text("text")))
        elif block.text("type") == "image" and (data := source.text("data") or block.text("data")):
            converted.append(_image(source.text("media_type") or block.text("mimeType"), data))
        else:
            return []
    return converted


def _image(mime_type: str, data: str) -> dict[str, str]:
    return {"type": "image", "mimeType": mime_type, "data": data}
