"""Eight processes append to one trace, and some are killed at any point of a write."""

import json
import random
import signal
from collections import defaultdict
from contextlib import ExitStack

import pytest

from tests.capture.support import start
from tests.faults.effort import seeds
from tests.support.parsing import parse_file

WRITERS, KILLED, BATCHES = 8, 5, 40
# It prints each count that is confirmed. Lines of many pages give a kill the chance to tear one.
WRITER = """
    import random, signal
    name, batches, is_doomed = map(int, sys.argv[2:5])
    chance, count = random.Random(sys.argv[5]), 0
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    print(count, flush=True)
    signal.sigwait([signal.SIGUSR1])
    for _ in range(batches):
        for _ in range(chance.randint(1, 5)):
            say([name, count, "日" * chance.choice([0, 9, 900, 30_000])])
            count += 1
        emitter.drain()
        print(count, flush=True)
    if is_doomed:
        signal.pause()
"""
# Its next write stops half way, with the lock held.
TORN_WRITER = """
    import signal
    def write(fd, data, write=os.write):
        write(fd, data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    say("confirmed")
    emitter.drain()
    os.write = write
    say("torn")
    emitter.drain()
"""


def read_back(path):
    """The messages, and the number of torn lines."""
    messages, torn = [], 0
    for line in filter(None, path.read_bytes().split(b"\n")):
        try:
            messages.append(json.loads(line)["message"])
        except ValueError:
            torn += 1
    return messages, torn


@pytest.mark.parametrize("seed", seeds(2))
def test_every_confirmed_line_is_there_once_and_in_order(tmp_path, seed):
    chance, path = random.Random(seed), tmp_path / "A" / "trace.jsonl"
    with ExitStack() as stack:
        writers = []
        for name in range(WRITERS):
            arguments = name, BATCHES, int(name < KILLED), chance.random()
            writers.append(stack.enter_context(start(WRITER, tmp_path, *arguments)))
            stack.callback(writers[-1].kill)
        confirmed = [int(writer.stdout.readline()) for writer in writers]
        for writer in writers:
            writer.send_signal(signal.SIGUSR1)
        for name, batches in enumerate(sorted(chance.sample(range(1, BATCHES // 2), KILLED))):
            for _ in range(batches):
                confirmed[name] = int(writers[name].stdout.readline())
            writers[name].kill()
        for name, writer in enumerate(writers):
            confirmed[name] = max([confirmed[name], *map(int, writer.stdout)])
            assert writer.wait() == (-signal.SIGKILL if name < KILLED else 0), writer.stderr.read()
    messages, torn = read_back(path)
    counts = defaultdict(list)
    for name, count, _ in messages:
        counts[name].append(count)
    for name in range(WRITERS):
        assert counts[name] == list(range(len(counts[name])))
        assert len(counts[name]) >= confirmed[name] > 0
    assert parse_file(path).stats["unreadableLines"] == torn <= KILLED


def test_a_kill_inside_a_write_costs_that_line_alone(tmp_path):
    for program in (TORN_WRITER, "say('next')"):
        start(program, tmp_path).communicate(timeout=60)
    path = tmp_path / "A" / "trace.jsonl"
    assert read_back(path) == (["confirmed", "next"], 1)
    assert parse_file(path).problems == ["skipped line 2: cut off"]
