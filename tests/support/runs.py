"""Builders of an agent's work, each a list of updates, and a diagnosis of them."""

from itertools import chain, count

from tests.support import lines
from tests.support.parsing import bodies_of, feed
from traceviz.analysis.analysis import Analysis

_ids = count(1)


def sh(command, output="", code=0, took=0, session="s1", **fields):
    call_id = f"c{next(_ids)}"
    status, meta = "failed" if code else "completed", {"terminal_exit": {"exit_code": code}}
    ended = lines.result(call_id, output, status, session, _meta=meta) | fields
    return [lines.call(call_id, command, session), took, ended]


def read(path, output="text"):
    fields = {"name": "Read", "kind": "read", "status": "completed", "rawOutput": output}
    return [lines.call(f"c{next(_ids)}", rawInput={"file_path": path}, **fields)]


def edit(path, old, new):
    return [lines.edit(f"c{next(_ids)}", path, old, new)]


def steps(parts):
    return list(chain.from_iterable(parts))


def turn(*parts, asked="Fix the checkout tests"):
    return [lines.prompt(asked), *steps(parts), lines.done()]


def diagnose(updates, now=None):
    """With no `now`, the trace is stale."""
    data = lines.encode(updates)
    parser = feed(data)
    analysis = Analysis(parser.timeline)
    analysis.digest(analysis.collect(), bodies_of(parser, data))
    return analysis.diagnosis(now)


def refused_connection(number):
    """The same failure, with all that differs from one run to the next."""
    return (
        f"2026-03-02 09:{number % 60:02}:07 rootdir /tmp/pytest-of-ci/pytest-{number}\n"
        f"    attempt_{number} = connect()\n"
        f"tests/test_checkout.py:{10 + number}: in <Pool at 0x7f{number:04x}>\n"
        "E   OSError: connection refused on port 5433\n"
        f"1 failed, 11 passed in {number}.{number}s\n"
    )


def stuck_rounds(rounds, command="pytest tests/test_checkout.py", code=1, took=108):
    return steps(
        sh(command, refused_connection(n), code, took)
        + read(f"checkout/part{n % 7}.py")
        + edit("checkout/db.py", f"try {n}", f"try {n + 1}")
        for n in range(rounds)
    )


def red_green_rounds(rounds):
    return steps(
        edit("tests/test_checkout.py", f"# {n}", f"# {n}\ndef test_{n}(): ...")
        + sh("pytest tests/test_checkout.py", "E   NotImplementedError\n1 failed", 1)
        + edit("checkout/cart.py", f"step {n}", f"step {n + 1}")
        + sh("pytest tests/test_checkout.py", "12 passed")
        for n in range(rounds)
    )


def kinds(updates, **options):
    return [finding.kind for finding in diagnose(updates, **options).findings]


def only(kind, updates, **options):
    [finding] = [each for each in diagnose(updates, **options).findings if each.kind == kind]
    return finding


def times(count, make):
    return steps(map(make, range(count)))
