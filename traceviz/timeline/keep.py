"""How much of a trace a timeline holds."""

from enum import Enum, auto


class Keep(Enum):
    # Every event, for showing them.
    EVENTS = auto()
    # Only what exact stats need, which is quicker.
    FIGURES = auto()
    # The figures, in memory that stays flat: news of a call hundreds of calls old is miscounted.
    SUMMARY = auto()
