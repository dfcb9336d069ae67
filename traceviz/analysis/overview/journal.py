"""What happened in a run, as short observations. They are derived, so nobody has to write them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import TYPE_CHECKING

from msgspec import Struct

from traceviz.analysis.overview.brief import brief, ending_of, error_in, named, redacted
from traceviz.model.diagnosis import Finding
from traceviz.model.events import Event, Turn
from traceviz.model.times import elapsed_ms, epoch_ms, epoch_ms_in
from traceviz.text import duration

if TYPE_CHECKING:  # Showing what the index holds imports no parser or rule.
    from traceviz.analysis.actions import Action

_UNKNOWN_COMMAND = re.compile(
    r"(?im)command not found|^(?:/\S*/)?\w*sh: (?:line )?\d+: \S+: not found|is not recognized as"
    r"|no such tool|unknown (?:tool|(?:sub)?command)|tool \S+ (?:was )?not found|unsupported call"
    r"|is not an? \S+ command|executable file not found"
)
# What a shell gives for a command that does not exist: POSIX, and Windows.
_NOT_FOUND_CODES = (127, 9009)
_CHANGING_TOOL = re.compile(
    r"(?i)creat|updat|delet|remov|writ|edit|patch|send|post|push|merge|move|rename|insert|upload"
)
# What makes a look or a check change something all the same.
_CHANGING_WORDS = re.compile(
    r" (?:-delete|-exec|--fix|--write)\b|\bsort\b[^|;&]* -o\b"
    r"|(?:^|[;&|] *)(?:git (?:push|commit|merge|tag)|rm|mv|cp|\w+ (?:publish|install))\b"
)
_READ_ONLY_KINDS = ("read", "search", "fetch", "think")
_PATH_CHARS = 1000
_MAX_NOTES = 256


class Note(Struct, array_like=True, gc=False):
    """An observation, less what is the same for its whole trace. Its first tag is its kind."""

    time_ms: int | None
    event_id: str
    tags: tuple[str, ...]
    text: str
    # Tells it from others of its kind at the same event.
    part: str = ""
    session: str | None = None

    @property
    def order(self) -> tuple[int, list[int]]:
        return self.time_ms or 0, list(map(int, self.event_id.split(".")))


class Notes(Struct, array_like=True):
    """The newest of a trace's observations, newest first, and how many there are in all."""

    newest: list[Note]
    count: int


class Journal:
    """Holds the newest `limit` observations among those that are `wanted`."""

    def __init__(self, limit: int = _MAX_NOTES, wanted: Callable[[Note], bool] = bool) -> None:
        self._limit = limit
        self._wanted = wanted
        self._notes: list[Note] = []
        self._count = 0
        self._last_ends: dict[str | None, tuple[Turn | None, Note]] = {}
        # The index of each event at which the session changes. A finding does not name its own.
        self._sessions: list[tuple[int, str | None]] = []

    def add_action(self, action: "Action") -> None:
        if action.failed:
            self._add([_failure(action)])
        elif action.call.changes_files:
            self._add(_changes(action))

    def add_event(self, event: Event) -> None:
        if isinstance(event, Turn) and (
            not self._sessions or self._sessions[-1][1] != event.session
        ):
            self._sessions.append((event.index, event.session))
        if event.kind in ("turn_completed", "turn_failed"):
            self._add_turn_end(event)
        elif event.kind == "notification" and event.name == "checkpoint":
            self._add([_note(event, ["checkpoint"], brief(event.preview))])

    def notes(self, findings: Iterable[Finding], answered: Iterable[Turn]) -> Notes:
        """Return the notes, with those that may yet change: findings, and turns with no end."""
        found = (_finding(it, self._session_at(it.first_event)) for it in findings)
        latest = [*found, *map(_answered, answered)]
        kept = _newest([*self._notes, *filter(self._wanted, latest)], self._limit)
        return Notes(kept, self._count + len(latest))

    def _session_at(self, event_id: str) -> str | None:
        place = bisect_right(self._sessions, int(event_id.partition(".")[0]), key=itemgetter(0))
        return self._sessions[place - 1][1] if place else None

    def _add_turn_end(self, end: Event) -> None:
        """Note a turn's end. A chat's turn ends each time that it is woken; the last counts."""
        note, earlier = _turn_end(end), self._last_ends.get(end.session)
        if earlier and end.turn and earlier[0] is end.turn and earlier[1].tags == note.tags:
            self._notes = [each for each in self._notes if each is not earlier[1]]
            self._count -= 1
        self._last_ends[end.session] = end.turn, note
        self._add([note])

    def _add(self, notes: Iterable[Note]) -> None:
        for note in notes:
            self._count += 1
            if self._wanted(note):
                self._notes.append(note)
        if len(self._notes) > self._limit + self._limit // 4:
            self._notes = _newest(self._notes, self._limit)


def _newest(notes: list[Note], limit: int) -> list[Note]:
    return sorted(notes, key=lambda note: note.order, reverse=True)[:limit]


def _note(event: Event, tags: list[str], text: str, part: str = "") -> Note:
    return Note(epoch_ms(event.end or event.time), event.id, tuple(tags), text, part, event.session)


def _failure(action: "Action") -> Note:
    call = action.call
    severity = "high" if _would_change_something(action) else "low"
    tags = ["action_failed", f"tool:{brief(call.tool)}", f"severity:{severity}"]
    if call.exit_code in _NOT_FOUND_CODES or _UNKNOWN_COMMAND.search(action.text[:400]):
        tags.append("kind:unknown_command")
    text = f"{named(call)} failed" + (f" (exit {call.exit_code})" if call.exit_code else "")
    error = error_in(action.text)
    return _note(call, tags, f"{text}: {error}" if error else text)


def _would_change_something(action: "Action") -> bool:
    call, command = action.call, action.command
    if command is not None:
        is_harmless = command.only_looks or command.only_waits or action.check
        return not is_harmless or bool(_CHANGING_WORDS.search(command.core[:_PATH_CHARS]))
    if call.changes_files or call.tool_kind == "execute":
        return True
    return call.tool_kind not in _READ_ONLY_KINDS and bool(_CHANGING_TOOL.search(call.tool))


def _changes(action: "Action") -> Iterator[Note]:
    call = action.call
    deleted = call.tool_kind == "delete"
    verbs = dict.fromkeys(call.paths or filter(None, [action.path]), "Changed")
    for diff in reversed(action.diffs):
        verb = "Created" if diff.old_text is None else "Changed"
        verbs[diff.path] = "Deleted" if diff.new_text is None else verb
    for number, (path, verb) in enumerate(verbs.items()):
        # It is found by its path as recorded, and by its path within the workspace.
        whole, short = (redacted(it[:_PATH_CHARS]) for it in (path, call.relative(path)))
        kind = "file_created" if verb == "Created" and not deleted else "file_changed"
        tags = [kind, *dict.fromkeys([f"path:{short}", f"path:{whole}"])]
        yield _note(call, tags, f"{'Deleted' if deleted else verb} {short}", str(number or ""))


def _turn_end(end: Event) -> Note:
    took = elapsed_ms(end.turn.time, end.time) if end.turn else None
    return _note(end, [end.kind], ending_of(end) + (f" ({duration(took)})" if took else ""))


def _answered(turn: Turn) -> Note:
    took = f" ({duration(turn.duration_ms)})" if turn.duration_ms else ""
    return _note(turn, ["turn_completed"], f"Turn {turn.number} completed{took}")


def _finding(finding: Finding, session: str | None) -> Note:
    time = epoch_ms_in(finding.timestamp)
    tags = "finding", f"kind:{finding.kind}", f"severity:{finding.severity}"
    return Note(time, finding.first_event, tags, redacted(finding.summary), finding.kind, session)
