"""Our own trace format, registered like an agent. Lorenz writes it too."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from traceviz.agents.agent import Agent, Decoder, Head
from traceviz.agents.trace.line_types import LINE_TYPES
from traceviz.capture.paths import resolve_trace_dir
from traceviz.model.updates import Info


class TraceFormat(Agent):
    name = short_name = "trace"
    writes_transcripts = False

    @property
    def decoder(self) -> type[Decoder]:
        from traceviz.agents.trace.decoder import TraceDecoder

        return TraceDecoder

    def recognise(self, record: dict[str, Any]) -> Info | None:
        kind = record.get("type")
        if not isinstance(kind, str) or not ("issueId" in record or kind in LINE_TYPES):
            return None
        names = [record.get("issueId"), record.get("issueIdentifier")]
        issue_id, identifier = (None if name is None else str(name) for name in names)
        return Info(0, 0, None, None, issue_id, identifier)

    def head(self, records: Iterator[dict[str, Any]], file_name: str) -> Head | None:
        info = self.recognise(next(records))
        return Head((info and info.issue_id) or "")

    def folders(self) -> list[Path]:
        return [resolve_trace_dir(), Path("~/.lorenz/issues").expanduser()]


AGENT = TraceFormat()
