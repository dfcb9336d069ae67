"""Version 2 messages as chunks. A whole message adds only what its chunks have not said.

A trace cannot take text back, so a message that is rewritten becomes a new one.
"""

import hashlib

from traceviz.capture.acp.traces import Writer
from traceviz.capture.acp.values import Json, Recent, as_id, as_objects, as_text
from traceviz.capture.codec import encode_json

WHOLE_KINDS = ("user_message", "agent_message", "agent_thought")
CHUNK_KINDS = tuple(f"{kind}_chunk" for kind in WHOLE_KINDS)

_RECENT_MESSAGES = 1024


class _Said:
    """What was written of a message, without its text."""

    def __init__(self, revision: int = 1) -> None:
        self.revision = revision
        self.length = 0
        self._hash = hashlib.sha256()

    def add(self, text: str) -> None:
        self.length += len(text)
        self._hash.update(_encode(text))

    def begins(self, text: str) -> bool:
        return hashlib.sha256(_encode(text[: self.length])).digest() == self._hash.digest()


class Messages:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._said: Recent[tuple[str, str], _Said] = Recent(_RECENT_MESSAGES)

    def append(self, chunk: Json) -> None:
        message_id = as_id(chunk.get("messageId"))
        key = chunk["sessionUpdate"], message_id
        said = self._said[key] = self._said.get(key) or _Said()
        said.add("".join(map(_flat, as_objects(chunk.get("content")))))
        if said.revision > 1:
            chunk = chunk | {"messageId": f"{message_id}#{said.revision}"}
        self._writer.update(chunk)

    def replace(self, message: Json) -> None:
        if "content" not in message:
            return
        kind = f"{message['sessionUpdate']}_chunk"
        key = kind, as_id(message.get("messageId"))
        blocks = as_objects(message["content"])
        said = self._said.get(key) or _Said()
        if not said.begins("".join(map(_flat, blocks))):
            said = self._said[key] = _Said(said.revision + 1)
        known = said.length
        for block in blocks:
            text = _flat(block)
            if known < len(text):
                rest = block | {"text": text[known:]} if known else block
                self.append(message | {"sessionUpdate": kind, "content": rest})
            known = max(0, known - len(text))


def _flat(block: Json) -> str:
    if block.get("type") == "text":
        return as_text(block.get("text"))
    return "\0" + hashlib.sha256(encode_json(block)).hexdigest()


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
