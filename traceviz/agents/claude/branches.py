"""Noticing a rewind. The undone turns stay in the file, and a later prompt takes their place."""


class Branches:
    """Follows `parentUuid` only as far as it takes to see a prompt with an earlier one's parent."""

    def __init__(self) -> None:
        # The parents of the prompts that still stand, oldest first, each with its place.
        self._fork_points: dict[str | None, int] = {}
        self._prompts = 0
        # Some writers give no record a parent, and then a prompt without one says nothing.
        self.has_chain = False
        # A record that hangs from a fork point, and may lead to a prompt; and that point.
        self._tip: str | None = None
        self._tip_from: str | None = None

    def note_between(self, parent: str, uuid: str | None) -> None:
        """Note a record of a kind that can come between a prompt and the turn before it."""
        if parent == self._tip:
            self._tip = uuid
        elif parent in self._fork_points:
            self._tip, self._tip_from = uuid, parent

    def forget_start(self) -> None:
        """Note that the chain starts again for another reason, as at a compaction."""
        self._fork_points.pop(None, None)

    def turns_undone_by(self, parent: str | None) -> int:
        """Note a prompt with that parent, and return how many turns it replaces."""
        if parent is not None and parent == self._tip:
            parent = self._tip_from
        self._tip = None
        is_known = parent is not None or self.has_chain
        place = self._fork_points.get(parent, self._prompts) if is_known else self._prompts
        undone, self._prompts = self._prompts - place, place + 1
        if undone:
            self._fork_points = {it: at for it, at in self._fork_points.items() if at < place}
        if parent is not None or place == 0:
            self._fork_points[parent] = place
        return undone
