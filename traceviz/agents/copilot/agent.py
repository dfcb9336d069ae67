"""GitHub Copilot CLI: where its sessions are, and how to recognise one."""

import re
from collections.abc import Iterator
from typing import Any

from traceviz.agents.agent import Agent, Decoder, Head
from traceviz.agents.copilot.workspace import workspace_beside
from traceviz.agents.json_lines import parse_time
from traceviz.model.updates import Info

# A log begins with the first of these. The others tell one whose start has been cut off.
_KNOWN_TYPES = (
    *("session.start", "session.resume", "session.model_change", "session.usage_record"),
    *("user.message", "assistant.turn_start", "assistant.message", "assistant.turn_end"),
    *("tool.execution_start", "tool.execution_complete"),
)


class CopilotCli(Agent):
    name = "copilot-cli"
    short_name = "copilot"
    home_variable = "COPILOT_HOME"
    default_homes = ("~/.copilot",)
    run_folders = ("session-state",)
    # These hold copies of the project's files.
    skipped_folders = ("rewind-snapshots", "rewind-file-snapshots")
    # The `model.*` records repeat a whole request.
    boilerplate_label = re.compile(r"(?:inherited )?(?:system\.message|model\.\w+)")

    @property
    def decoder(self) -> type[Decoder]:
        from traceviz.agents.copilot.decoder import CopilotDecoder

        return CopilotDecoder

    def recognise(self, record: dict[str, Any]) -> Info | None:
        if record.get("type") in _KNOWN_TYPES and isinstance(record.get("data"), dict):
            return Info(0, 0, None, None, agent="Copilot CLI")
        return None

    def head(self, records: Iterator[dict[str, Any]], file_name: str) -> Head | None:
        record = next(records)
        time = parse_time(record.get("timestamp"))
        match record["data"]:
            case {"sessionId": str(session_id), "context": {"cwd": str(project)}}:
                return Head(session_id, time=time, project=project)
            case {"sessionId": str(session_id)}:
                return Head(session_id, time=time)
        return Head("", time=time)

    def outside_title(self, path: str, session_id: str) -> str | None:
        return workspace_beside(path).title

    def outside_project(self, path: str) -> str | None:
        return workspace_beside(path).project

    def resume_command(self, session_id: str) -> list[str]:
        return ["copilot", f"--resume={session_id}"]


AGENT = CopilotCli()
