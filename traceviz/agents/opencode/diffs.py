"""The changes that OpenCode's editing tools were asked for, and those that they recorded."""

from collections import Counter, defaultdict
from typing import Any

from msgspec.structs import replace

from traceviz.agents.opencode.objects import Json, fields, items, text
from traceviz.agents.patches import diff_of_unified, diffs_of_patch
from traceviz.model.changes import Diff


def asked_diffs(tool_input: Any) -> list[Diff]:
    given = fields(tool_input)
    if patch := text(given.get("patchText")):
        return diffs_of_patch(patch)
    if not (path := text(given.get("filePath"))):
        return []
    return [
        Diff(path, text(edit.get("oldString")) or None, edit["newString"])
        for edit in map(fields, items(given.get("edits")) or [given])
        if type(edit.get("newString")) is str
    ]


def recorded_diffs(tool_input: Any, metadata: Json) -> list[Diff]:
    """Return the diffs in a result, which have line numbers and whole paths."""
    given = fields(tool_input)
    if files := items(metadata.get("files")):
        asked = [line[1:] for line in text(given.get("patchText")).splitlines()]
        return [_patched_file(it, asked) for it in map(fields, files) if text(it.get("filePath"))]
    if not (path := text(metadata.get("filepath")) or text(given.get("filePath"))):
        return []
    asked = f"{text(given.get('oldString'))}\n{text(given.get('newString'))}".splitlines()
    diff = diff_of_unified(path, _indented(text(metadata.get("diff")), asked))
    if diff.hunks:
        return [Diff(path, None, diff.new_text) if _creates(given, diff) else diff]
    if type(content := given.get("content")) is not str:
        return []
    return [Diff(path, None, content, approximate=metadata.get("exists") is True)]


def _creates(given: Json, diff: Diff) -> bool:
    return given.get("oldString") == "" and not diff.old_text


def _patched_file(file: Json, asked: list[str]) -> Diff:
    path, unified = file["filePath"], text(file.get("patch")) or text(file.get("diff"))
    diff = diff_of_unified(path, _indented(unified, asked))
    if file.get("type") == "add":
        return Diff(path, None, diff.new_text)
    if file.get("type") == "delete":
        return Diff(path, diff.old_text, None)
    moved_to = text(file.get("movePath"))
    return replace(diff, path=moved_to, old_path=path) if moved_to else diff


def _indented(unified: str, asked: list[str]) -> str:
    """Give a diff back the indentation that all its lines shared, which OpenCode takes off.

    It is what most of the changed lines lack, next to the same lines in the tool's input.
    """
    start = unified.find("\n@@") + 1
    lines = unified[start:].split("\n")
    by_content = defaultdict(set)
    for line in asked:
        by_content[line.strip()].add(line)
    margins = Counter(
        whole.removesuffix(line[1:])
        for line in lines
        if line.startswith(("-", "+")) and (content := line[1:].strip())
        for whole in by_content.get(content, ())
        if whole.endswith(line[1:])
    )
    if not (margin := min(margins, key=lambda it: (-margins[it], len(it)), default="")):
        return unified
    return "\n".join(it[0] + margin + it[1:] if it[1:] and it[0] in " -+" else it for it in lines)
