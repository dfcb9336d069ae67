"""Gemini CLI: where its sessions are, and which files belong to one."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from traceviz.agents.agent import Agent, Decoder, Document, Head, HeadOf
from traceviz.agents.files import files_in, stem_of
from traceviz.model.updates import Info

_SESSION_PREFIX = "session-"
_SAVED_OUTPUT = re.compile(r"[/\\]tool-outputs[/\\](?:(session-[\w-]+)[/\\])?(\w[\w.-]{0,200})\n")
_START_CHARS = 4096


class GeminiCli(Agent):
    name = "gemini-cli"
    short_name = "gemini"
    home_variable = "GEMINI_CLI_HOME"
    # It uses the second under macOS's sandbox, which does not let it write to the first.
    default_homes = ("~/.gemini", "~/.cache/.gemini")
    run_folders = ("tmp",)
    skipped_folders = ("tool-outputs",)
    preview_mark = "Output too large."
    document_mark = re.compile(rb'"projectHash"\s*:')

    @property
    def decoder(self) -> type[Decoder]:
        from traceviz.agents.gemini.decoder import GeminiDecoder

        return GeminiDecoder

    def folders(self) -> list[Path]:
        # Its variable stands for `~`, where other agents' stand for their own folder.
        user = Path(os.environ.get(self.home_variable) or "~").expanduser()
        return [user / home.removeprefix("~/") / "tmp" for home in self.default_homes]

    def recognise(self, record: dict[str, Any]) -> Info | None:
        is_response = record.get("type") == "gemini" and "content" in record
        if _is_header(record) or is_response or isinstance(record.get("$set"), dict):
            return Info(0, 0, None, None, agent="Gemini CLI")
        return None

    def head(self, records: Iterator[dict[str, Any]], file_name: str) -> Head | None:
        from traceviz.agents.gemini.first_lines import head_of

        # A subagent's file that is named like a session's lies among those, and has no parent.
        return head_of(records, may_have_parent=not file_name.startswith(_SESSION_PREFIX))

    def records_of(self, document: Document) -> Iterable[dict[str, Any]] | None:
        from traceviz.agents.gemini.document import as_log

        is_session = _is_header(document.content) and "messages" in document.content
        return as_log(document.content) if is_session else None

    def subagent_files(self, path: Path, ids: set[str], head_of: HeadOf) -> dict[str, Head]:
        files = _files_of_subagents(str(path.parent), ids)
        return {file: head for file in files if (head := head_of(file))}

    def files_under(self, path: str, session_id: str) -> list[str]:
        return _files_of_subagents(os.path.dirname(path), [session_id])

    def outside_project(self, path: str) -> str | None:
        folder = os.path.dirname(path)
        for chats in (folder, os.path.dirname(folder)):  # A subagent's file is one level down.
            if os.path.basename(chats) == "chats":
                marker = os.path.join(os.path.dirname(chats), ".project_root")
                return _start_of(marker).strip() or None
        return None

    def saved_output(self, path: Path, preview: str) -> Path | None:
        # Only plain names are taken from the text, so it cannot lead out of the folder.
        if (named := _SAVED_OUTPUT.search(preview, endpos=2000)) is None:
            return None
        file = path.parent.parent.joinpath("tool-outputs", *filter(None, named.groups()))
        is_linked = any(map(os.path.islink, (file, *file.parents[:2])))
        return file if os.path.isfile(file) and not is_linked else None

    def resume_command(self, session_id: str) -> list[str]:
        return ["gemini", "--resume", session_id]


def _is_header(record: dict[str, Any]) -> bool:
    return "sessionId" in record and ("projectHash" in record or "startTime" in record)


def _start_of(path: str) -> str:
    """Return a plain file's first characters, or nothing if it is a link or cannot be read."""
    if os.path.isfile(path) and not os.path.islink(path):
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_START_CHARS)
    return ""


def _files_of_subagents(chats: str, ids: Iterable[str]) -> list[str]:
    """List the files in the folders that are named after these sessions, or their subagents."""
    files: list[str] = []
    names = sorted(ids)
    for name in names:  # It grows meanwhile.
        folder = os.path.join(chats, name)
        if re.fullmatch(r"[\w-]+", name) and os.path.isdir(folder) and not os.path.islink(folder):
            found = files_in(Path(folder))
            files += found
            names += sorted({*map(stem_of, found)}.difference(names))
    return files


AGENT = GeminiCli()
