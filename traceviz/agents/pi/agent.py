"""pi: where its sessions are, and how one begins."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from traceviz.agents.agent import Agent, Decoder, Head
from traceviz.agents.json_lines import BadLine, load_object, parse_time
from traceviz.model.updates import Info

_MAX_SETTINGS_BYTES = 1 << 20


class Pi(Agent):
    name = short_name = "pi"
    home_variable = "PI_CODING_AGENT_DIR"
    default_homes = ("~/.pi/agent",)
    run_folders = ("sessions",)
    boilerplate_label = re.compile("system")

    @property
    def decoder(self) -> type[Decoder]:
        from traceviz.agents.pi.decoder import PiDecoder

        return PiDecoder

    def recognise(self, record: dict[str, Any]) -> Info | None:
        match record:
            case {"type": "session", "id": str(), "cwd": str(), "timestamp": _} | {
                "type": "message",
                "parentId": _,
                "message": {"role": str()},
            }:
                return Info(0, 0, None, None, agent="pi")
        return None

    def head(self, records: Iterator[dict[str, Any]], file_name: str) -> Head | None:
        first, time = next(records), None
        with suppress(BadLine):
            time = parse_time(first.get("timestamp"))
        if first["type"] != "session":
            return Head("", time=time)
        return Head(first["id"], time=time, project=first["cwd"])

    def folders(self) -> list[Path]:
        """Return the usual folder too where sessions are moved, since earlier ones stay in it."""
        (usual,) = super().folders()
        moved = (
            os.environ.get("PI_CODING_AGENT_SESSION_DIR"),
            _session_dir(usual.parent / "settings.json"),
            _project_session_dir(),
        )
        paths = (Path(os.path.abspath(os.path.expanduser(it))) for it in moved if it)
        return [usual, *dict.fromkeys(it for it in paths if not it.is_relative_to(usual))]

    def resume_command(self, session_id: str) -> list[str]:
        return ["pi", "--session", session_id]


def _session_dir(settings: Path) -> str | None:
    """Return the `sessionDir` of a settings file, if it can be read and has one."""
    if os.path.isfile(settings):
        with suppress(OSError, BadLine), open(settings, "rb") as file:
            folder = load_object(file.read(_MAX_SETTINGS_BYTES)).get("sessionDir")
            return folder if isinstance(folder, str) and folder.isprintable() else None
    return None


def _project_session_dir() -> str | None:
    """Return the working folder's own setting. A checkout is untrusted, so it may not lead out."""
    if (folder := _session_dir(Path(".pi/settings.json"))) is None:
        return None
    return (
        folder if Path.cwd() in Path(os.path.realpath(os.path.expanduser(folder))).parents else None
    )


AGENT = Pi()
