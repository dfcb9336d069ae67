"""Callers that wait until a trace has been read as far as it went when they asked."""

import asyncio
from collections.abc import Iterable

Waiter = asyncio.Future[None]


def new_waiter(waiters: list[Waiter]) -> Waiter:
    waiters.append(asyncio.get_running_loop().create_future())
    return waiters[-1]


def resolve(waiters: Iterable[Waiter]) -> None:
    for waiter in waiters:
        if not waiter.done() and not waiter.get_loop().is_closed():
            waiter.set_result(None)
