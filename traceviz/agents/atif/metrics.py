"""A step's metrics as tokens. `prompt_tokens` includes the cached ones."""

from traceviz.agents.atif.fields import Object, count, object_at
from traceviz.agents.json_lines import has_bad_count
from traceviz.model.requests import Usage

_COUNT_KEYS = ("prompt_tokens", "completion_tokens", "cached_tokens")
# Each converter has its own name for these, under `extra`.
_CACHE_WRITE_KEYS = (
    *("cache_creation_input_tokens", "cache_write_input_tokens"),
    *("cache_write_tokens", "input_cache_creation"),
)


def usage_of(metrics: Object, prefix: str = "") -> Usage | None:
    """Return the tokens, or None if none are recorded. The run's totals have a `prefix`."""
    prompt, completion, cached = (count(metrics.get(prefix + name)) for name in _COUNT_KEYS)
    if prompt is None and completion is None:
        return None
    prompt, cached = prompt or 0, cached or 0  # Converters leave out a count of zero.
    extra = object_at(metrics, "extra")
    writes = (count(extra.get(prefix + key)) for key in _CACHE_WRITE_KEYS)
    written = next((it for it in writes if it is not None), None)
    if written and cached + written > prompt:
        written = None  # This converter did not count them in the prompt.
    for_an_hour = count(object_at(extra, "cache_creation").get("ephemeral_1h_input_tokens")) or 0
    return Usage(prompt, completion or 0, cached, written, 0, min(for_an_hour, written or 0))


def loses_count(metrics: Object, prefix: str = "") -> bool:
    """Return whether `usage_of` leaves out a count that is there."""
    return has_bad_count(*(metrics.get(prefix + name) for name in _COUNT_KEYS))
