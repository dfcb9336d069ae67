"""OpenCode: where its stores are, and how to recognise one or an export."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from traceviz.agents.agent import Agent, Decoder, Document, Head
from traceviz.agents.saved_outputs import saved_output_in
from traceviz.agents.store import Store
from traceviz.model.updates import Info

_SAVED_OUTPUT = re.compile(r"[/\\]tool-output[/\\](tool_\w{1,200})\n")


class OpenCode(Agent):
    name = short_name = "opencode"
    skipped_folders = (
        *(
            f"opencode/{it}"
            for it in ("bin", "log", "repos", "snapshot", "tool-output", "worktree")
        ),
        "storage/session_diff",
    )
    changes_in_subfolders = False  # They hold whole checkouts, and the database lies at the top.
    preview_mark = "...output truncated..."
    document_mark = re.compile(rb'\A(?=.*"info"\s*:\s*\{)(?=.*"id"\s*:\s*"(?:ses|msg|prt)_)', re.S)

    @property
    def decoder(self) -> type[Decoder]:
        from traceviz.agents.opencode.decoder import OpenCodeDecoder

        return OpenCodeDecoder

    def recognise(self, record: dict[str, Any]) -> Info | None:
        is_known = record.get("opencode") == "session"
        return Info(0, 0, None, None, agent="OpenCode") if is_known else None

    def head(self, records: Iterator[dict[str, Any]], file_name: str) -> Head | None:
        from traceviz.agents.opencode.objects import Session, milliseconds, text

        record = next(records)
        created, directory = milliseconds(record.get("at")), text(record.get("directory"))
        return Session(text(record.get("id")), created=created, directory=directory).head

    def folders(self) -> list[Path]:
        data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser() / "opencode"
        database = os.environ.get("OPENCODE_DB")
        return [data, data / database] if database and database != ":memory:" else [data]

    def records_of(self, document: Document) -> Iterable[dict[str, Any]] | None:
        from traceviz.agents.opencode.export import records_of_export

        return records_of_export(document.content)

    def may_be_store(self, name: str) -> bool:
        return name == "storage" or (name.startswith("opencode") and name.endswith(".db"))

    def store_at(self, path: str) -> Store | None:
        if os.path.isdir(path):
            from traceviz.agents.opencode.json_store import JsonStore, is_json_store

            return JsonStore(path) if is_json_store(path) else None
        if not os.path.isfile(path):
            return None
        from traceviz.agents.opencode.sqlite_store import SqliteStore, is_sqlite_store

        # One with the usual name is taken on trust, so that damage to it is reported.
        name = os.path.basename(path)
        is_named = name.endswith(".db") and self.may_be_store(name)
        return SqliteStore(path) if is_named or is_sqlite_store(path) else None

    def saved_output(self, path: Path, preview: str) -> Path | None:
        return saved_output_in(path, Path("tool-output"), _SAVED_OUTPUT, preview)

    def resume_command(self, session_id: str) -> list[str]:
        return ["opencode", "--session", session_id]


AGENT = OpenCode()
