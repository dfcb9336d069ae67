"""The runs that several browser tests open."""

from tests.support.lines import call, done, edit, prompt, result, say
from tests.support.places import SAMPLES

# A failed attempt with a subagent and a long wait, then a retry that succeeds.
RETRIED = SAMPLES / "SHOP-212" / "trace.jsonl"
# A PNG of one pixel.
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
)


def ran(command, output="ok", status="completed", **fields):
    return call(command, command, **fields), result(command, output, status)


def read(path, text="ok"):
    return call(path, name="Read", kind="read", rawInput={"file_path": path}), result(path, text)


def said(text, origin):
    """Words that the user typed during a turn."""
    return say(text, kind="user_message_chunk", messageId=text) | {"traceviz": {"origin": origin}}


def steps(start, stop, failing=()):
    """The calls `step N`. Those that fail say `broken N`."""
    for n in range(start, stop):
        yield from ran(f"step {n}", *((f"broken {n}", "failed") if n in failing else ()))


def long_run(count, failing=()):
    """`step N` is event N + 2."""
    return [prompt(), *steps(0, count, failing), done()]


def turn(*updates):
    return [prompt(), *updates, done()]


TESTS = "pytest tests/test_checkout.py"
REFUSED = "ConnectionError: connection refused on port 5433"


def rounds(start, stop, command=TESTS, error=REFUSED, wait=0, session="s1"):
    """Each is a try at a fix, in `src/tryN.py`, and the same failure."""
    for n in range(start, stop):
        output = f"FAILED tests/test_checkout.py::test_total - {error}\n1 failed, 11 passed"
        yield edit(f"e{n}", f"src/try{n}.py", "retries = 0\n", f"retries = {n + 1}\n", session)
        yield from (call(f"t{n}", command, session), wait)
        yield result(f"t{n}", output, "failed", session)


def stuck():
    """A change to the settings, 40 rounds in 75 minutes, and then the test is skipped."""
    test = "def test_total():\n"
    return [
        prompt("Fix the checkout total"),
        *ran("git status"),
        edit("ini", "config/test.ini", "port = 5432\n", "port = 5433\n"),
        *list(rounds(0, 40, wait=110))[1:],
        edit("skip", "tests/test_checkout.py", test, f"@pytest.mark.skip\n{test}"),
        call("last", TESTS),
        result("last", "11 passed, 1 skipped"),
        done(),
    ]
