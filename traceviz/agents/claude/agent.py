"""Claude Code: where its transcripts are, and which files belong to a session."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from traceviz.agents.agent import Agent, Decoder, Head, HeadOf
from traceviz.agents.claude.blocks import text_of
from traceviz.agents.claude.wire import CONVERSATION, Record, relax, string_in
from traceviz.agents.files import files_in, stem_of
from traceviz.agents.json_lines import convert, parse_time
from traceviz.agents.saved_outputs import saved_output_in
from traceviz.model.updates import Info

# Bookkeeping that can open a file, and the key that each has.
_OPENERS = {"summary": "leafUuid", "file-history-snapshot": "snapshot"} | dict.fromkeys(
    (
        *("system", "attachment", "progress", "queue-operation", "permission-mode", "mode"),
        *("ai-title", "custom-title", "last-prompt"),
    ),
    "sessionId",
)
_SUBAGENT_PREFIX = "agent-"
_SAVED_OUTPUT = re.compile(r"saved to: [^\n]*[/\\]tool-results[/\\](\w[\w.-]{0,200})\n")
_MAX_SIDECAR_BYTES = 1 << 20


class _Sidecar(msgspec.Struct, rename="camel"):
    tool_use_id: str | None = None


class ClaudeCode(Agent):
    name = "claude-code"
    short_name = "claude"
    home_variable = "CLAUDE_CONFIG_DIR"
    default_homes = ("~/.claude", "~/.config/claude")
    run_folders = ("projects",)
    skipped_folders = ("subagents", "tool-results")
    aside_mark = b'"normalizedMessages":[{'
    preview_mark = "<persisted-output>"

    @property
    def decoder(self) -> type[Decoder]:
        from traceviz.agents.claude.decoder import ClaudeDecoder

        return ClaudeDecoder

    def recognise(self, record: dict[str, Any]) -> Info | None:
        kind = record.get("type")
        is_message = kind in CONVERSATION and isinstance(record.get("message"), dict)
        is_message |= kind in ("system", "result") and "session_id" in record  # As in stream-json.
        if is_message or (isinstance(kind, str) and _OPENERS.get(kind, "") in record):
            return Info(0, 0, None, None, agent="Claude Code")
        return None

    def head(self, records: Iterator[dict[str, Any]], file_name: str) -> Head | None:
        for plain in records:
            if plain.get("subtype") == "init" or plain.get("type") == "result":
                return Head(string_in(plain, "session_id") or "", project=string_in(plain, "cwd"))
            if plain.get("type") in CONVERSATION:
                time, project = parse_time(plain.get("timestamp")), string_in(plain, "cwd")
                record = convert(relax(plain), Record)
                if not (record.is_sidechain and record.agent_id) or _is_session_file(
                    record, records, file_name
                ):
                    return Head(
                        record.session_id or record.stream_session_id or "",
                        time=time,
                        project=project,
                    )
                task = text_of(record)
                return Head(record.agent_id, record.session_id or "", task, task, time, project)
        return None

    def subagent_files(self, path: Path, ids: set[str], head_of: HeadOf) -> dict[str, Head]:
        if path.name.startswith(_SUBAGENT_PREFIX):
            return {}
        beside = (it for it in files_in(path.parent) if stem_of(it).startswith(_SUBAGENT_PREFIX))
        found = {it: head for it in beside if (head := head_of(it)) and head.parent_id in ids}
        # The folder is named after the session, and still is when the file has been renamed.
        for name in {stem_of(path), *(it for it in ids if it.replace("-", "").isalnum())}:
            for file in _files_of_session(path.parent / name):
                if (head := head_of(file)) and head.parent_id is None:  # Its place is proof enough.
                    own_id = stem_of(file).removeprefix(_SUBAGENT_PREFIX)
                    head = head._replace(id=own_id, parent_id=head.id)
                if head:
                    found[file] = head
        return found

    def files_under(self, path: str, session_id: str) -> list[str]:
        # Every scan asks for every session, and making a `Path` is slower than the look itself.
        folder = os.path.join(os.path.dirname(path), stem_of(path))
        return _files_of_session(Path(folder)) if os.access(folder, os.F_OK) else []

    def call_of_subagent(self, path: str) -> str | None:
        sidecar = f"{path.rpartition('.jsonl')[0]}.meta.json"
        if os.path.isfile(sidecar) and not os.path.islink(sidecar):
            # It is only one of three ways to tell.
            with suppress(OSError, ValueError, RecursionError), open(sidecar, "rb") as file:
                return msgspec.json.decode(file.read(_MAX_SIDECAR_BYTES), type=_Sidecar).tool_use_id
        return None

    def saved_output(self, path: Path, preview: str) -> Path | None:
        return saved_output_in(path, Path(stem_of(path), "tool-results"), _SAVED_OUTPUT, preview)

    def resume_command(self, session_id: str) -> list[str]:
        return ["claude", "--resume", session_id]


def _is_session_file(first: Record, later: Iterator[dict[str, Any]], file_name: str) -> bool:
    """Return whether a file that begins with a subagent's record is the session's own."""
    if file_name.startswith(_SUBAGENT_PREFIX):
        return False
    if first.session_id and file_name.startswith(first.session_id):
        return True
    return any(each.get("type") in CONVERSATION and not each.get("isSidechain") for each in later)


def _files_of_session(session_folder: Path) -> list[str]:
    folder = session_folder / "subagents"
    if not os.path.isdir(folder) or os.path.islink(session_folder) or os.path.islink(folder):
        return []
    return [each for inner, _, _ in os.walk(folder) for each in files_in(Path(inner))]


AGENT = ClaudeCode()
