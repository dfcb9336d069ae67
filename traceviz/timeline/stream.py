"""One file's bytes, as updates. A bad line never costs a good one: it is reported and skipped."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from traceviz.agents.agent import Agent, Decoder
from traceviz.agents.json_lines import BadLine, first_record, is_blank, load_object
from traceviz.agents.registry import recognise
from traceviz.agents.transcript import SharedState
from traceviz.limits import TOO_LONG
from traceviz.model.updates import Unreadable, Update
from traceviz.splitting import Batch, LineSplitter
from traceviz.timeline.not_a_trace import HEAD_BYTES, may_open_a_line, opens_array, why_not_a_trace

# A file with this many bad lines before its first good one is not a trace.
MAX_LINES_TO_RECOGNISE = 10_000
# Nor is one with this many in all, once it has one for every so many bytes. Each is slow to read.
MAX_BAD_LINES = 100_000
_BYTES_PER_BAD_LINE = 200
_MAX_UNDECIDED = 20
_FOREIGN = "JSON, but in no format that traceviz knows"


class Stream:
    """Decodes one file. Without a `decoder`, the first line that an agent recognises chooses it.

    `apply` gets the updates, whose positions begin at `base`. `report` gets the number of each
    unreadable line, and the cause.
    """

    def __init__(
        self,
        apply: Callable[[list[Update]], None],
        report: Callable[[int, str], None],
        decoder: Decoder | None = None,
        base: int = 0,
    ) -> None:
        self.agent: Agent | None = None
        self.decoder = decoder
        self.shared = SharedState()
        self.ends_in_half_a_line = False
        self._apply = apply
        self._report_to = report
        self._lines = LineSplitter(base)
        self._head = b""
        self._first_problem: str | None = None
        self._problem_count = 0
        self._read_any = self._is_array = self._is_flooded = False
        self._base = base
        # Records of no known type that came before the format was known.
        self._undecided: list[Batch] = []

    @property
    def unfinished_line(self) -> int | None:
        """The number of the line that is being held back for its end."""
        return self._lines.next_number if self._lines.has_tail else None

    @property
    def refusal(self) -> str | None:
        """Why this is not a trace, while no line of it has been read or too many are bad."""
        if self._is_flooded:
            return f"not a trace: over {MAX_BAD_LINES:,} unreadable lines ({self._first_problem})"
        return None if self._read_any else why_not_a_trace(self._head, self._first_problem)

    @property
    def has_refused(self) -> bool:
        """Whether any line so far was bad, or of no known format."""
        return self._first_problem is not None

    @property
    def hopeless(self) -> bool:
        too_many = self._problem_count >= MAX_LINES_TO_RECOGNISE
        return self._is_flooded or (not self._read_any and (too_many or self._is_array))

    def feed(self, data: bytes) -> None:
        if len(self._head) < HEAD_BYTES:
            self._head += data[: HEAD_BYTES - len(self._head)]
        for batch in self._lines.feed(data):
            if not self.hopeless:
                self._read(batch)

    def settle(self) -> None:
        """Read a last line that lacks only its newline, when there are no more bytes for now."""
        if self.decoder is None and not may_open_a_line(self._head):
            self._first_problem = self._first_problem or "line 1: not valid JSON"
        if tail := self._lines.tail_ending_in(b"}"):
            try:
                load_object(tail)
            except BadLine:
                return
            self._read(self._lines.take_tail())

    def finish(self) -> None:
        """Read the last line as it stands, when no bytes will follow."""
        if self._lines.has_tail and not self.hopeless:
            problems = self._problem_count
            self._read(self._lines.take_tail())
            self.ends_in_half_a_line = self._problem_count > problems

    def _read(self, batch: Batch) -> None:
        if not batch.lines:
            self._report(batch.first_number, TOO_LONG)
            return
        if self.decoder is None:
            batch = self._recognise(batch)
        if self.decoder is None:
            return
        updates = self.decoder.decode(batch.lines, batch.position)
        if Unreadable in map(type, updates):
            starts = list(accumulate(map(len, batch.lines), initial=batch.position))
            for update in updates:
                if isinstance(update, Unreadable):
                    self._report(
                        batch.first_number + bisect_right(starts, update.start) - 1, update.cause
                    )
            updates = [update for update in updates if not isinstance(update, Unreadable)]
            allowed = max(MAX_BAD_LINES, (starts[-1] - self._base) // _BYTES_PER_BAD_LINE)
            self._is_flooded = self._problem_count > allowed
        self._read_any = self._read_any or bool(updates)
        self._apply(updates)

    def _recognise(self, batch: Batch) -> Batch:
        """Choose the decoder, and give back the batch from the line that chose it."""
        position = batch.position
        for offset, line in enumerate(batch.lines):
            number = batch.first_number + offset
            # An array's last item can pass for a line, and would be taken for the whole trace.
            self._is_array |= not self.has_refused and opens_array(line)
            try:
                if not is_blank(line) and self._choose_by(Batch([line], position, number)):
                    return Batch(batch.lines[offset:], position, number)
            except BadLine as error:
                self._report(number, str(error))
            if self.hopeless:
                break
            position += len(line)
        return batch

    def _choose_by(self, line: Batch) -> bool:
        """Choose the decoder by this line, if it can be. A record of an unknown type waits."""
        record = first_record(line.lines[0])
        if (found := recognise(record)) is None:
            if "type" not in record or len(self._undecided) == _MAX_UNDECIDED:
                raise BadLine(_FOREIGN)
            self._first_problem = self._first_problem or f"line {line.first_number}: {_FOREIGN}"
            self._undecided.append(line)
            return False
        self.agent, info = found
        self.decoder = self.agent.decoder()
        self.decoder.shared = self.shared
        self._apply([info])
        while self._undecided:
            self._read(self._undecided.pop(0))
        return True

    def _report(self, line: int, cause: str) -> None:
        self._problem_count += 1
        self._first_problem = self._first_problem or f"line {line}: {cause}"
        self._report_to(line, cause)
