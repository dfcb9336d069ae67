"""One occurrence of a mistake, and how the index stores a run's."""

import zlib
from typing import Literal

import msgspec
from msgspec import Struct

MistakeKind = Literal[
    "tool_error",
    "missing_path",
    "failing_command",
    "broken_rule",
    "silenced_rule",
    "weakened_check",
    "forgotten_check",
    "unchecked_work",
    "correction",
    "reported_failure",
]


class Mistake(Struct, array_like=True, gc=False):
    """Its texts are redacted, and each is one short line."""

    kind: MistakeKind
    # Equal for mistakes of one kind that have one cause. For what a user typed, its words.
    cause: str
    # The same in every run that holds a copy of its event.
    fingerprint: int
    session: str | None
    event_id: str
    time_ms: int | None
    # The command or path that it is about, what was said of that, and what then worked.
    subject: str
    text: str
    remedy: str
    time_lost_ms: int | None
    tokens_lost: int | None


_DECODER = msgspec.msgpack.Decoder(list[Mistake])


def pack(mistakes: list[Mistake]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(mistakes)) if mistakes else b""


def unpack(data: bytes) -> list[Mistake]:
    return _DECODER.decode(zlib.decompress(data)) if data else []
