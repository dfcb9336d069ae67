"""Input formats: lines in, updates out. A format is recognised by content, never by name."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, ClassVar, Protocol

from traceviz.formats.updates import Info, Update


class Decoder(Protocol):
    """Reads one file from its start. It does no I/O and has no clock.

    One that is `rereading` gets only some of the lines, to give their content again.
    """

    name: ClassVar[str]

    def __init__(self, *, rereading: bool = False) -> None: ...

    @staticmethod
    def recognise(record: dict[str, Any]) -> Info | None:
        """What the record says of the file, if a file in this format can begin with it."""

    def decode(self, lines: list[bytes], position: int) -> list[Update]:
        """Decode consecutive lines, the first of which is at that byte position."""


# By package, in the order that they are tried. Each is imported only if those before it decline.
DECODERS = {"trace": "TraceDecoder", "claude": "ClaudeDecoder", "codex": "CodexDecoder"}


def _decoders() -> Iterator[type[Decoder]]:
    for package, name in DECODERS.items():
        yield getattr(import_module(f"{__name__}.{package}.decoder"), name)


def recognise(record: dict[str, Any]) -> tuple[type[Decoder], Info] | None:
    found = ((decoder, info) for decoder in _decoders() if (info := decoder.recognise(record)))
    return next(found, None)
