"""The runs that several browser tests open."""

from tests.support.lines import call, done, prompt, result
from tests.support.places import SAMPLES

# A failed attempt with a subagent and a long wait, then a retry that succeeds.
RETRIED = SAMPLES / "SHOP-212" / "trace.jsonl"
# A PNG of one pixel.
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
)


def ran(command, output="ok", status="completed", **fields):
    return call(command, command, **fields), result(command, output, status)


def steps(start, stop, failing=()):
    """The calls `step N`. Those that fail say `broken N`."""
    for n in range(start, stop):
        yield from ran(f"step {n}", *((f"broken {n}", "failed") if n in failing else ()))


def long_run(count, failing=()):
    """`step N` is event N + 2."""
    return [prompt(), *steps(0, count, failing), done()]


def turn(*updates):
    return [prompt(), *updates, done()]
