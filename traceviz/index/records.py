"""What the index holds of a run: named blocks of bytes. Decoding these imports nothing heavy."""

from typing import NamedTuple, Self

from msgspec import Struct

from traceviz.digests.session_parts import SessionPart
from traceviz.model.stats import Stats
from traceviz.sources.discovery import RunFile
from traceviz.sources.signature import Signature

# The blocks beside the parts: a `Digest`, a `PackedHistory` and `Facts`, each in MessagePack.
DIGEST, FEEDS, FACTS = "digest", "feeds", "facts"


class Stamp(NamedTuple):
    """A run's files at one moment. A block counts only for the stamp that it was made from."""

    id: str
    path: str
    signature: Signature | None
    subagents_checksum: int

    @classmethod
    def of(cls, file: RunFile) -> Self:
        return cls(file.id, file.path, file.signature, file.subagents_checksum)


class Reading(NamedTuple):
    """The blocks that one reading of a run gave."""

    stamp: Stamp
    blocks: dict[str, bytes]
    # False after an error that may pass, such as a refused permission.
    is_lasting: bool = True


class Outline(Struct, gc=False):
    """The fields of a `Digest` that the history needs."""

    stats: Stats
    error: str | None
    sessions: list[SessionPart]


class Facts(Struct, gc=False):
    """What a run is filtered by beyond its digest, as `RunEntry` describes it."""

    first_ms: int = 0
    last_ms: int = 0
    models: list[str] = []
    files: list[str] = []
    finding_kinds: list[str] = []
    moves: list[tuple[str, str]] = []
    # The names of the parts that were made. A run with no readable line has none.
    parts: list[str] = []
