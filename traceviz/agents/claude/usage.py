"""The tokens of each response. Every line of one repeats them, and early lines hold too few."""

from traceviz.agents.claude.wire import Message, Record, Tokens
from traceviz.model.requests import Usage
from traceviz.model.updates import At, Context, Spent, Update


class ResponseCounter:
    """Counts the responses of one file."""

    def __init__(self) -> None:
        self._last: Message | None = None
        self._key: str | None = None
        # Whether a prompt or a result has come since the last line of a response.
        self.was_answered = False

    def count(
        self, record: Record, message: Message, at: At, parent: str | None, sizes: dict[int, int]
    ) -> list[Update]:
        """Return the updates for a line's tokens. `sizes` is the session's `prompt_sizes`."""
        tokens, last, last_key = message.usage, self._last, self._key
        was_answered, self.was_answered = self.was_answered, False
        if tokens is None:
            return []
        self._last = message
        if last is None or message.id is None or message.id != last.id:
            self._key = _key_of(message, usage := usage_of(tokens), sizes)
        elif tokens != last.usage:
            usage = usage_of(tokens)
            self._key = _key_of(message, usage, sizes) if was_answered else last_key
        elif was_answered and last.stop_reason and not _is_unique(record, message):
            usage, self._key = usage_of(tokens), f"{message.id}#{record.uuid}"
        else:
            return []
        start, stop, time, session = at
        spent = Spent(start, stop, time, session, usage, self._key, parent, message.model)
        updates: list[Update] = [spent]
        used = usage.input
        if tokens.iterations and len(tokens.iterations) > 1:
            used = self._add_iterations(tokens.iterations, updates, at, parent) or used
            spent.summed = used != usage.input
        if parent is None and (self._key != last_key or self._key is None or used != usage.input):
            updates.append(Context(start, stop, time, session, used, None))
        return updates

    def _add_iterations(
        self, iterations: list[Tokens], updates: list[Update], at: At, parent: str | None
    ) -> int | None:
        """Add what an advisor or a compaction spent, which the response's own count leaves out.

        Return the size of the last prompt to the main model, since that count adds them all up.
        """
        used = None
        for number, tokens in enumerate(iterations):
            if tokens.type in (None, "message", "fallback_message"):
                used = usage_of(tokens).input
            else:
                key = self._key and f"{self._key}/{number}"
                updates.append(Spent(*at, usage_of(tokens), key, parent, tokens.model))
        return used


def usage_of(tokens: Tokens) -> Usage:
    read, written = tokens.cache_read_input_tokens, tokens.cache_creation_input_tokens
    prompt = (tokens.input_tokens or 0) + (read or 0) + (written or 0)
    hour = (tokens.cache_creation and tokens.cache_creation.ephemeral_1h_input_tokens) or 0
    return Usage(
        prompt, tokens.output_tokens or 0, read, written, 0, hour and min(hour, written or 0)
    )


def _key_of(message: Message, usage: Usage, sizes: dict[int, int]) -> str | None:
    """Return the response's own id. A gateway may reuse one, and the prompt's size then differs."""
    if message.id is None:
        return None
    key, size = hash(message.id), usage.input
    first_size = sizes[key] = sizes.get(key) or size
    return message.id if size == first_size or not size else f"{message.id}#{size}"


def _is_unique(record: Record, message: Message) -> bool:
    """Return whether the id looks like the API's own, which names one response."""
    return bool(record.request_id) or (message.id or "").startswith("msg_")
