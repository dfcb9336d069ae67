"""Input formats: lines in, updates out. A format is recognised by content, never by name."""

from typing import Any, ClassVar, Protocol

from traceviz.formats.trace.decoder import TraceDecoder
from traceviz.formats.updates import Info, Update


class Decoder(Protocol):
    """Reads one file from its start. It does no I/O and has no clock."""

    name: ClassVar[str]

    @staticmethod
    def recognise(record: dict[str, Any]) -> Info | None:
        """What the record says of the file, if a file in this format can begin with it."""

    def decode(self, lines: list[bytes], position: int) -> list[Update]:
        """Decode consecutive lines, the first of which is at that byte position."""


DECODERS: list[type[Decoder]] = [TraceDecoder]
