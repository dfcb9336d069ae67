"""Processes and scripts that go on after their call has returned. Their end is that call's end."""

from msgspec import Struct

from traceviz.agents.codex.results import JobKey, Result
from traceviz.model.updates import At, Call, Status

# The tools that ask how a job is getting on: the kind of job, and the argument that names it.
POLLING_TOOLS = {"write_stdin": ("session", "session_id"), "wait": ("cell", "cell_id")}
_CTRL_C = "\x03"


class Job(Struct, gc=False):
    """The work of the call `call_id`."""

    call_id: str
    key: JobKey
    has_failed: bool = False
    # Whether the agent has told it to stop, so that a bad exit is no failure.
    was_stopped: bool = False
    has_ended: bool = False

    def end(self, news: Call, *, failed: bool) -> None:
        """Make `news` the update that ends the job's call."""
        self.has_failed |= failed and not self.was_stopped
        self.has_ended = True
        status: Status = "cancelled" if failed else "completed"
        news.status = "failed" if self.has_failed else status


class Jobs:
    """Gives what polls see to the call that started the job."""

    def __init__(self) -> None:
        self.by_call: dict[str, Job] = {}
        self._by_key: dict[JobKey, Job] = {}
        # By the id of each open poll.
        self.polled: dict[str, Job] = {}

    def begin(self, result: Result, key: JobKey) -> Job:
        call = result.call
        job = Job(call.call_id, key, call.status == "failed")
        self.by_call[call.call_id] = self._by_key[key] = job
        call.background, call.output, call.terminal = True, "", _printed(result, key)
        return job

    def note_poll(self, at: At, poll: Call) -> Call | None:
        """Return an empty update for the polled job's call, if that is known.

        It makes this line one of that call's own: only this line ties the poll's result to the job.
        """
        kind, argument = POLLING_TOOLS[poll.name or ""]
        given = poll.input if isinstance(poll.input, dict) else {}
        if (job := self._by_key.get((kind, str(given.get(argument))))) is None:
            return None
        self.polled[poll.call_id] = job
        job.was_stopped |= _CTRL_C in str(given.get("chars")) and not job.has_ended
        return Call(*at, job.call_id, late=True)

    def read_poll(self, at: At, result: Result) -> Call | None:
        """Return a poll's news of its job. A failure moves from the poll to the job's call."""
        poll = result.call
        if (job := self.polled.pop(poll.call_id, None)) is None:
            return None
        script_end = result.script_end
        is_gone = script_end == "failed" and f"cell {job.key[1]} not found" in (
            result.printed or ""
        )
        if is_gone or not (result.running or script_end or poll.exit_code is not None):
            return None  # The poll itself went wrong.
        news = Call(*at, job.call_id, terminal=_printed(result, job.key), late=True)
        if not result.running:
            job.was_stopped |= script_end == "terminated"
            job.end(news, failed=poll.status == "failed" or script_end == "terminated")
            news.exit_code, news.refused = poll.exit_code, poll.refused
            poll.status, poll.exit_code, poll.refused = "completed", None, False
            if self._by_key.get(job.key) is job:
                del self._by_key[job.key]
        return news


def _printed(result: Result, key: JobKey) -> str | None:
    """Return the next piece of a job's output. A script's pieces are whole lines."""
    return f"{result.printed}\n" if result.printed and key[0] == "cell" else result.printed or None
