"""ATIF: where Harbor leaves its trajectories, and how to recognise one."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from traceviz.agents.agent import Agent, Decoder, Document, Head
from traceviz.agents.atif.fields import string, time_of
from traceviz.agents.atif.jobs import may_be_harbors, place_in_job
from traceviz.model.updates import Info


class Atif(Agent):
    name = short_name = "atif"
    # A writer that sorts its keys puts the version far down, after the agent's tool definitions.
    document_mark = re.compile(rb'"schema_version"\s*:\s*"ATIF-|"step_id"\s*:|"tool_definitions"')

    @property
    def decoder(self) -> type[Decoder]:
        from traceviz.agents.atif.decoder import AtifDecoder

        return AtifDecoder

    def folders(self) -> list[Path]:
        jobs = Path("jobs").absolute()
        return [jobs] if may_be_harbors(jobs) else []

    def records_of(self, document: Document) -> Iterable[dict[str, Any]] | None:
        if not string(document.content.get("schema_version")).upper().startswith("ATIF"):
            return None
        from traceviz.agents.atif.records import records_of

        return records_of(document)

    def stands_for_folder(self, path: str) -> bool:
        """A trial keeps the agent's own transcript too, which the trajectory was converted from."""
        return bool(place_in_job(Path(path)))

    def recognise(self, record: dict[str, Any]) -> Info | None:
        return Info(0, 0, None, None) if record.get("atif") == "trajectory" else None

    def head(self, records: Iterator[dict[str, Any]], file_name: str) -> Head | None:
        record = next(records)
        project = string(record.get("project")) or None
        return Head(string(record.get("id")), time=time_of(record), project=project)


AGENT = Atif()
