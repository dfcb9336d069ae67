"""Writes version 2 messages as chunks. A whole message adds only what its chunks have not."""

import hashlib

from traceviz.capture.acp.json_values import BoundedDict, Json, as_id, as_objects, as_text
from traceviz.capture.acp.routing import SessionWriter
from traceviz.capture.codec import encode_json

WHOLE_KINDS = ("user_message", "agent_message", "agent_thought")
CHUNK_KINDS = tuple(f"{kind}_chunk" for kind in WHOLE_KINDS)

_RECENT_MESSAGES = 1024


class _WrittenText:
    """The length and hash of what was written of a message."""

    def __init__(self, revision: int = 1) -> None:
        self.revision = revision
        self.length = 0
        self._hash = hashlib.sha256()

    def add(self, text: str) -> None:
        self.length += len(text)
        self._hash.update(text.encode(errors="surrogatepass"))

    def is_prefix_of(self, text: str) -> bool:
        start = text[: self.length].encode(errors="surrogatepass")
        return hashlib.sha256(start).digest() == self._hash.digest()


class MessageTracker:
    """Remembers what was written. A trace cannot take text back, so a rewrite is a new message."""

    def __init__(self, writer: SessionWriter) -> None:
        self._writer = writer
        self._written: BoundedDict[tuple[str, str], _WrittenText] = BoundedDict(_RECENT_MESSAGES)

    def append(self, chunk: Json) -> None:
        message_id = as_id(chunk.get("messageId"))
        key = chunk["sessionUpdate"], message_id
        written = self._written[key] = self._written.get(key) or _WrittenText()
        written.add("".join(map(_flat, as_objects(chunk.get("content")))))
        if written.revision > 1:
            chunk = chunk | {"messageId": f"{message_id}#{written.revision}"}
        self._writer.update(chunk)

    def replace(self, message: Json) -> None:
        if "content" not in message:
            return
        kind = f"{message['sessionUpdate']}_chunk"
        key = kind, as_id(message.get("messageId"))
        blocks = as_objects(message["content"])
        written = self._written.get(key) or _WrittenText()
        if not written.is_prefix_of("".join(map(_flat, blocks))):
            written = self._written[key] = _WrittenText(written.revision + 1)
        known = written.length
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
