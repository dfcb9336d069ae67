"""The relay, which copies the streams between client and agent and sends the recorder its frames.

It is a fork of the proxy, so that the proxy can exit with the agent while the agent's children go
on writing. Windows cannot fork: there it is a thread, and the proxy waits for it.
"""

import os
import select
import signal
import socket
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from traceviz.capture.acp.frames import FrameKind, FrameSender, Stream
from traceviz.capture.acp.inheritance import close_passed_descriptors
from traceviz.capture.acp.pump import STDERR, Pump, hang_up
from traceviz.capture.acp.signals import take_pending
from traceviz.capture.acp.streams import Streams

RECORDER_WAIT_SECONDS = 15.0
# How long the recording goes on, after the agent's exit, for a process that inherited a stream.
LINGER_SECONDS = 0.25

# The proxy's messages: one of these letters and a number. Each is answered with one byte.
_STARTED, _SIGNALLED, _EXITED = b"P", b"S", b"X"
_MESSAGE = struct.Struct("<cq")


class Relay:
    """Starts the relay, and is the proxy's line to it. `frames_fd` leads to the recorder."""

    def __init__(self, streams: Streams, frames_fd: int) -> None:
        self._line, theirs = socket.socketpair()
        self._thread: threading.Thread | None = None
        if sys.platform == "win32":
            self._thread = threading.Thread(target=_serve, args=(theirs, streams, frames_fd))
            self._thread.start()
            return
        if os.fork() == 0:
            try:
                self._line.close()
                streams.close_agents()
                close_passed_descriptors()
                _serve(theirs, streams, frames_fd)
            finally:
                os._exit(0)
        theirs.close()
        streams.close_ours()

    def report_start(self, pid: int) -> None:
        self._ask(_STARTED, pid)
        if self._thread is None:  # The client must see a stream close when the agent closes it.
            hang_up(0)
            hang_up(1)
            close_passed_descriptors()

    def got_signal(self, number: int) -> bool:
        return self._ask(_SIGNALLED, number)

    def report_exit(self, status: int) -> None:
        """Wait until the agent's output is passed on, and the recorder has been sent all."""
        self._ask(_EXITED, status)
        self.close()

    def close(self) -> None:
        self._line.close()
        if self._thread is not None:
            self._thread.join()

    def _ask(self, letter: bytes, number: int) -> bool:
        try:
            self._line.sendall(_MESSAGE.pack(letter, number))
            return self._line.recv(1) == b"\1"
        except OSError:
            return False


def _serve(line: socket.socket, streams: Streams, frames_fd: int) -> None:
    """Copy the streams from the agent's start until no process holds them."""
    if (started := _receive(line)) is None:
        return
    _, pid = started
    sender = FrameSender(frames_fd)
    sender.report(FrameKind.STARTED, pid)
    pumps = {
        stream: _start_pump(stream, fd, partial(sender.copy, stream))
        for stream, fd in streams.ours.items()
    }
    input_pump = pumps.pop(Stream.CLIENT, None)
    _answer(line, True)
    while (message := _receive(line)) and message[0] == _SIGNALLED:
        _answer(line, take_pending(message[1]))
    if message:
        for pump in pumps.values():
            pump.finish(LINGER_SECONDS, RECORDER_WAIT_SECONDS)
        sender.report(FrameKind.EXITED, message[1])
    elif sys.platform != "win32":  # The proxy was killed, by one who took it for the agent.
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)
    if sender.finish(RECORDER_WAIT_SECONDS):
        hang_up(frames_fd)
    _answer(line, True)
    if sys.platform != "win32":
        if errors := pumps.get(Stream.STDERR):
            errors.join()
        hang_up(STDERR)
    for pump in pumps.values():
        pump.join()
    if input_pump and sys.platform != "win32":
        readers_gone = select.poll()
        readers_gone.register(streams.ours[Stream.CLIENT], select.POLLERR)
        while input_pump.is_alive() and not readers_gone.poll(1000):
            pass


def _start_pump(stream: Stream, fd: int, copy: Callable[[bytes], None]) -> Pump:
    # A stream's number is that of its descriptor.
    pump = Pump(0, fd, copy) if stream is Stream.CLIENT else Pump(fd, stream.value, copy)
    pump.start()
    return pump


def _receive(line: socket.socket) -> tuple[bytes, int] | None:
    with suppress(OSError, struct.error):
        letter, number = _MESSAGE.unpack(line.recv(_MESSAGE.size))
        return letter, number
    return None


def _answer(line: socket.socket, answer: bool) -> None:
    with suppress(OSError):
        line.sendall(bytes([answer]))
