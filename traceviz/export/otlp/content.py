"""Turns prompts, replies, arguments and results into attributes of a bounded size.

Text is cut only once it is redacted, since half a secret is no longer recognised.
"""

from collections.abc import Sequence
from typing import Any

import msgspec

from traceviz.export.otlp.span_tree import Clean
from traceviz.export.otlp.spans import Attributes
from traceviz.model.events import Event
from traceviz.text import mend, mend_all
from traceviz.timeline.bodies import Bodies, Body

MAX_CHARS = 16_000
_MAX_MESSAGES = 32
# JSON that is too long stays JSON: its strings are cut to each of these in turn, until it fits.
_STRING_CHARS = (12_000, 6000, 2000, 800, 300, 60)
_DIFF_KEYS = ("path", "old_text", "new_text", "hunks", "old_path")


def cut(text: str, most: int = MAX_CHARS) -> str:
    """Shorten a text by its middle, since an error is usually at the end."""
    if len(text) <= most:
        return text
    kept = most // 2 - 20
    return f"{text[:kept]}[… {len(text) - 2 * kept:,} characters cut …]{text[-kept:]}"


def call_content(body: Body, clean: Clean) -> Attributes:
    found: Attributes = {}
    arguments = body.data
    if not arguments and body.diffs:
        diffs = msgspec.to_builtins(body.diffs)
        arguments = {"diffs": [{key: diff[key] for key in _DIFF_KEYS} for diff in diffs]}
    if arguments is not None:
        found["gen_ai.tool.call.arguments"] = _as_json(clean(mend_all(arguments)))
    if body.output is not None:
        found["gen_ai.tool.call.result"] = cut(clean(mend(body.output)))
    if body.text:
        found["traceviz.tool.title"] = cut(clean(mend(body.text)), 400)
    return found


def conversation(events: Sequence[Event], bodies: Bodies, clean: Clean, ending: str) -> Attributes:
    """Return the events' first prompts and last replies as attributes."""

    def parts(messages: list[Event]) -> list[dict[str, str]]:
        texts = (clean(mend(bodies.of(message).text)) for message in messages)
        return [{"type": "text", "content": text} for text in texts]

    found: Attributes = {}
    prompts = [each for each in events if each.kind == "message" and each.name == "user"]
    replies = [each for each in events if each.kind == "message" and each.name != "user"]
    if prompts:
        said = {"role": "user", "parts": parts(prompts[:_MAX_MESSAGES])}
        found["gen_ai.input.messages"] = _as_json([said])
    if replies:
        said = {"role": "assistant", "parts": parts(replies[-_MAX_MESSAGES:])}
        found["gen_ai.output.messages"] = _as_json([{**said, "finish_reason": ending}])
    if omitted := sum(max(0, len(each) - _MAX_MESSAGES) for each in (prompts, replies)):
        found["traceviz.messages_left_out"] = omitted
    return found


def _as_json(value: Any) -> str:
    text = msgspec.json.encode(value).decode()
    for most in _STRING_CHARS:
        if len(text) <= MAX_CHARS:
            return text
        text = msgspec.json.encode(_with_strings_cut(value, most)).decode()
    # Escaping can double it.
    return text if len(text) <= MAX_CHARS else _as_json(cut(text, MAX_CHARS // 3))


def _with_strings_cut(value: Any, most: int) -> Any:
    if isinstance(value, str):
        return cut(value, most)
    if isinstance(value, dict):
        return {key: _with_strings_cut(item, most) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_strings_cut(item, most) for item in value]
    return value
