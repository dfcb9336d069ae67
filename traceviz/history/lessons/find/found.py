"""A mistake as it is first found, with its events."""

from dataclasses import dataclass

from traceviz.history.lessons.mistakes import MistakeKind
from traceviz.model.events import Event


@dataclass(slots=True)
class Found:
    """The fields that it shares with `Mistake` mean the same."""

    kind: MistakeKind
    cause: str
    # The event that shows it.
    event: Event
    text: str
    subject: str = ""
    remedy: str = ""
    # The work that it cost: from the start of one event to the start of another.
    span: tuple[Event, Event] | None = None
    # Among how many mistakes that cost is divided.
    shared_by: int = 1
