"""Codex: where its rollouts are, and which of them are a session's subagents."""

import os
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from traceviz.agents.agent import Agent, Decoder, Head, HeadOf
from traceviz.agents.codex.titles import thread_name
from traceviz.agents.codex.wire import EXEC_EVENTS, SessionMeta, is_old_header
from traceviz.agents.files import files_in
from traceviz.agents.json_lines import convert, parse_time
from traceviz.model.updates import Info

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")


class Codex(Agent):
    name = short_name = "codex"
    home_variable = "CODEX_HOME"
    default_homes = ("~/.codex",)
    run_folders = ("sessions", "archived_sessions")
    lists_orphans = True

    @property
    def decoder(self) -> type[Decoder]:
        from traceviz.agents.codex.decoder import CodexDecoder

        return CodexDecoder

    def recognise(self, record: dict[str, Any]) -> Info | None:
        has_envelope = record.get("type") in _ENVELOPES and isinstance(record.get("payload"), dict)
        is_known = has_envelope or is_old_header(record) or record.get("type") in EXEC_EVENTS
        return Info(0, 0, None, None, agent="Codex") if is_known else None

    def head(self, records: Iterator[dict[str, Any]], file_name: str) -> Head | None:
        record = next(records)
        if record.get("type") == "thread.started":
            return Head(str(record.get("thread_id") or ""))
        if record.get("type") != "session_meta" and not is_old_header(record):
            return Head("")
        meta = convert(record.get("payload", record), SessionMeta)
        time = parse_time(record.get("timestamp"))
        return Head(meta.id, meta.parent_id, None, meta.label, time, meta.cwd)

    def subagent_files(self, path: Path, ids: set[str], head_of: HeadOf) -> dict[str, Head]:
        files = (it for folder in _folders_near(path) for it in files_in(folder) if it != str(path))
        heads = {file: head for file in files if (head := head_of(file))}
        found: dict[str, Head] = {}
        while children := [file for file, head in heads.items() if head.parent_id in ids]:
            found |= {file: heads.pop(file) for file in children}
            ids = {found[file].id for file in children}
        return found

    def outside_title(self, path: str, session_id: str) -> str | None:
        return thread_name(path, session_id)

    def resume_command(self, session_id: str) -> list[str]:
        return ["codex", "resume", session_id]


def _folders_near(path: Path) -> Iterator[Path]:
    """Yield the folders in which a rollout that began during this one can lie.

    That is the folder of the day that it began, until it is archived.
    """
    yield path.parent
    if path.parent.name == "archived_sessions":
        sessions, day = path.parents[1] / "sessions", _day(path.name.split("-")[1:4])
    elif len(path.parents) > 4:
        sessions, day = path.parents[3], _day(path.parent.parts[-3:])
    else:
        return
    if day is None:
        return
    last = date.fromtimestamp(os.path.getmtime(path)) + timedelta(days=1)
    days = (day + timedelta(days=n) for n in range(max(1, min((last - day).days, 366)) + 1))
    others = [*(sessions / f"{it:%Y/%m/%d}" for it in days), sessions.parent / "archived_sessions"]
    yield from (folder for folder in others if folder != path.parent and not os.path.islink(folder))


def _day(parts: Iterable[str]) -> date | None:
    try:
        return date.fromisoformat("-".join(parts)[:10])
    except ValueError:
        return None


AGENT = Codex()
