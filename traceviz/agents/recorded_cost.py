"""The dollars that an agent records for a request, read from a field that may hold anything."""

from traceviz.agents.json_lines import Amount, BadLine, convert

BAD_COST = "a cost is not an amount of dollars, and is left out"


def dollars_in(recorded: object) -> float | None:
    """Return the amount, be it spelled `0.5` or `"0.5"`. None if there is none to be read."""
    try:
        return None if recorded is None else convert(recorded, Amount)
    except BadLine:
        return None


def is_bad_cost(recorded: object) -> bool:
    """Return whether a cost is given, and cannot be read."""
    return recorded is not None and dollars_in(recorded) is None
