"""The recorder process. It ends after the agent does; if the proxy is killed, it ends the agent."""

import signal
import sys
from collections.abc import Iterable

from traceviz.capture.acp.connection import Connection
from traceviz.capture.acp.feed import MAX_BACKLOG_BYTES, Frame, Kind, read_frames
from traceviz.capture.acp.group import end_group
from traceviz.capture.acp.streams import Streams
from traceviz.capture.acp.traces import Traces
from traceviz.capture.emitter import TraceEmitter


def main(trace_dir: str, issue_id: str, program: str) -> None:
    # Whoever stops a whole tree of processes still wants the end of the trace.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with TraceEmitter(trace_dir, max_queue_bytes=MAX_BACKLOG_BYTES) as emitter:
        traces = Traces(emitter, issue_id, program)
        if orphan := record(read_frames(sys.stdin.buffer), traces):
            end_group(orphan)


def record(frames: Iterable[Frame], traces: Traces) -> int | None:
    """Gives the agent's process id if the frames end before the agent has."""
    connection = Connection(traces)
    streams = Streams(connection)
    for frame in frames:
        traces.set_time(frame.time)
        if frame.kind is Kind.BYTES:
            streams.feed(frame.stream, frame.data)
        elif frame.kind is Kind.GAP:
            streams.skip(frame.stream, int(frame.data))
        elif frame.kind is Kind.STARTED:
            traces.pid = int(frame.data)
        elif frame.kind is Kind.NOT_STARTED:
            connection.end(f"The agent did not start: {frame.data.decode()}", failed=True)
            return None
        else:
            streams.finish()
            status = int(frame.data)
            connection.end(_describe(status), failed=_is_failure(status))
            return None
    traces.set_time(None)
    streams.finish()
    connection.end("The proxy was killed, and the agent was stopped with it", failed=False)
    return traces.pid


def _describe(status: int) -> str:
    if status >= 0:
        return f"The agent exited with code {status}"
    return f"The agent was ended by signal {_signal_name(-status)}"


def _is_failure(status: int) -> bool:
    """Clients stop a healthy agent with these signals, which a wrapper reports as 128 more."""
    name = _signal_name(-status if status < 0 else status - 128)
    return status != 0 and name not in ("SIGTERM", "SIGKILL", "SIGINT", "SIGHUP")


def _signal_name(number: int) -> str:
    return next((each.name for each in signal.Signals if each == number), str(number))


if __name__ == "__main__":
    main(*sys.argv[1:])
