"""Whose line is this? A session id may be a subagent's, or a new name for a known session."""

from traceviz.agents.spawns import Spawns
from traceviz.agents.trace.tokens import TokenCounter


class Speaker:
    """What the decoder remembers of a session, or of a subagent that has an id of its own."""

    __slots__ = ("api_failed", "parent", "session", "spawns", "tokens")

    def __init__(self, session: str | None, parent: str | None = None) -> None:
        self.session = session
        self.parent = parent
        self.tokens = TokenCounter()
        self.api_failed = False
        self.spawns = Spawns()


class Speakers:
    def __init__(self) -> None:
        self.known: dict[str | None, Speaker] = {}
        # The sessions whose turn has had no update yet, in the order that they were prompted.
        self.prompted: dict[Speaker, None] = {}

    def named(self, session: str | None) -> Speaker:
        if session not in self.known:
            self.known[session] = Speaker(session)
        return self.known[session]

    def answering(self, session: str | None) -> Speaker:
        """Return who is speaking. A new id just after a prompt names the prompted session."""
        if not self.prompted:
            return self.known.get(session) or self.named(session)
        speaker = self.known.setdefault(session, next(iter(self.prompted)))
        self.prompted.pop(speaker, None)
        return speaker

    def adopt(self, child: str, parent: Speaker) -> None:
        if child not in self.known:
            self.known[child] = Speaker(parent.session, parent=child)
