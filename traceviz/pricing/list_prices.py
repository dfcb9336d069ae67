"""List prices by model. Each is looked up once, and then kept in the index.

Importing genai-prices takes longer than all the rest of a command such as `stats`.
"""

from functools import lru_cache

import msgspec

from traceviz.pricing.rates import Schedule

_MAX_NAME_CHARS = 200


@lru_cache(maxsize=1024)
def list_prices(model: str | None) -> Schedule:
    """Return a model's list prices, which are empty if it has none."""
    if not model or len(model) > _MAX_NAME_CHARS or not model.isascii():
        return ()
    # Imported here, since a run that names no model needs none of this.
    from traceviz.index.database import Database
    from traceviz.index.seals import code_version, seal, unseal

    database, key, version = Database(), model.encode(), code_version("pricing")
    query = "SELECT data FROM prices WHERE model = ?"
    row = database.read(lambda connection: connection.execute(query, (key,)).fetchone())
    if row and (data := unseal(row[0], key, version)) is not None:
        return msgspec.msgpack.decode(data, type=Schedule)

    from traceviz.pricing.lookup import look_up

    schedule = look_up(model)
    values = key, seal(msgspec.msgpack.encode(schedule), key, version)
    change = "INSERT OR REPLACE INTO prices VALUES (?, ?)"
    database.write(lambda connection: connection.execute(change, values))
    return schedule
