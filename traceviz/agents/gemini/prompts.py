"""Which turns a rewind undoes. They stay in the file, and a later prompt takes their place."""


class Prompts:
    """The place of each prompt among those that still stand, by the hash of its id or text."""

    def __init__(self) -> None:
        self._count = 0
        self._places: dict[int, int] = {}
        self._by_text: dict[int, int] = {}
        # Whether the model has responded to the latest.
        self.is_answered = False

    def add(self, message_id: str | None, text: str) -> None:
        self._places[hash(message_id)] = self._by_text[hash(text)] = self._count
        self._count += 1
        self.is_answered = False

    def add_copy(self, message_id: str | None, text: str) -> None:
        """Note the new id that a compression has given the latest prompt with this text."""
        if (place := self._by_text.get(hash(text))) is not None:
            self._places.setdefault(hash(message_id), place)

    def turns_undone_by(self, rewind_to: str) -> int:
        """Go back to before a message, and return how many turns the user has undone by that.

        Gemini CLI also rewinds by itself, to forget a notice or a prompt that got no response.
        """
        place, count = self._places.pop(hash(rewind_to), None), self._count
        if place is None or place >= count or (place == count - 1 and not self.is_answered):
            return 0
        self._count, self.is_answered = place, True
        return count - place
