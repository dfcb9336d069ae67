"""List prices by model. Each is looked up once."""

from functools import lru_cache

from traceviz.pricing.rates import Schedule

_MAX_NAME_CHARS = 200


@lru_cache(maxsize=1024)
def list_prices(model: str | None) -> Schedule:
    """Return a model's list prices, which are empty if it has none."""
    if not model or len(model) > _MAX_NAME_CHARS or not model.isascii():
        return ()
    from traceviz.pricing.lookup import look_up  # It takes 0.3 s.

    return look_up(model)
