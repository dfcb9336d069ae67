"""Tells apart the threads and asyncio tasks that share an emitter."""

import sys
import threading
from contextvars import ContextVar
from weakref import ref


class Caller:
    """One thread or task. It is forgotten with its context."""

    def __init__(self, owner: object) -> None:
        self.owner = ref(owner)
        self.noted_in: object = None  # Lets a reporter skip a caller that it has just seen.


_caller: ContextVar[Caller | None] = ContextVar("traceviz_caller", default=None)


def current_caller() -> tuple[Caller, Caller | None]:
    """Return the caller and, the first time that it is seen, the one whose context it inherited."""
    asyncio = sys.modules.get("asyncio")  # Slow to import, and no task runs without it.
    try:
        loop = asyncio and asyncio._get_running_loop()
    except AttributeError:  # Another thread is still importing it.
        loop = None
    owner = (loop and asyncio and asyncio.current_task(loop)) or threading.current_thread()
    known = _caller.get()
    if known is not None and known.owner() is owner:
        return known, None
    caller = Caller(owner)
    _caller.set(caller)
    return caller, known
