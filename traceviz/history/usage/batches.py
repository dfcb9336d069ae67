"""What the index keeps of a run's requests: columns of numbers, which add up quickly."""

import zlib
from typing import Any

import msgspec
from msgspec import Struct


class Batch(Struct, array_like=True, gc=False):
    """The requests of one session to one model, oldest first. All have a time, or none has."""

    session: str | None
    model: str | None
    is_timed: bool
    # Where `usd` is from: "recorded" or "list". None if the list has no price for the model.
    source: str | None
    times_ms: list[int]
    # The same in every file that holds the request, or 0 if it has no id.
    fingerprints: list[int]
    # The fields of `Usage`.
    input: list[int]
    output: list[int]
    cached_read: list[int]
    cached_write: list[int]
    unsplit: list[int]
    cached_write_1h: list[int]
    usd: list[float]

    @property
    def columns(self) -> tuple[list[Any], ...]:
        return msgspec.structs.astuple(self)[4:]

    def tokens_at(self, place: int) -> int:
        return self.input[place] + self.output[place] + self.unsplit[place]


def pack(batches: list[Batch]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(batches), 1)


def unpack(data: bytes) -> list[Batch]:
    return _decode(zlib.decompress(data))


_decode = msgspec.msgpack.Decoder(list[Batch]).decode
