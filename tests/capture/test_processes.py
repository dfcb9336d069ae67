"""The emitter in real processes: several at once, forked, ending, and short of resources."""

import json

import pytest

from tests.capture.support import finish, messages, start


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "A" / "trace.jsonl"


def test_processes_share_a_trace_without_mixing_lines(tmp_path, trace):
    program = """
        for number in range(60):
            say([sys.argv[2], number, "x" * 70_000])
            emitter.drain()
    """
    for process in [start(program, tmp_path, name) for name in "abcd"]:
        finish(process)
    written = messages(trace)
    for name in "abcd":
        assert [number for owner, number, _ in written if owner == name] == list(range(60))


def test_exit_flushes_even_after_a_crash_and_from_a_later_exit_handler(tmp_path, trace):
    program = """
        import atexit
        from traceviz.capture import shutdown
        atexit.unregister(shutdown._before_exit)
        atexit.register(say, "last")
        atexit.register(shutdown._before_exit)
        for number in range(2000):
            say(number)
        raise RuntimeError("crash")
    """
    _, stderr = start(program, tmp_path).communicate(timeout=60)
    assert stderr.endswith("RuntimeError: crash\n")
    assert messages(trace) == [*range(2000), "last"]


def test_an_emitter_that_nobody_holds_still_writes(tmp_path, trace):
    finish(start("say('a'); del emitter", tmp_path))
    assert messages(trace) == ["a"]


def test_a_forked_child_writes_its_own_updates_and_not_its_parents(tmp_path, trace):
    program = """
        for number in range(1000):
            say(number)
        if os.fork() == 0:
            say("child")
            sys.exit()
        assert os.wait()[1] == 0
    """
    finish(start(program, tmp_path))
    written = messages(trace)
    written.remove("child")
    assert written == list(range(1000))


def test_a_multiprocessing_worker_flushes_as_it_ends(tmp_path, trace):
    program = """
        import multiprocessing
        worker = multiprocessing.get_context("fork").Process(
            target=lambda: [say(number) for number in range(1000)]
        )
        worker.start()
        worker.join()
    """
    finish(start(program, tmp_path))
    assert messages(trace) == list(range(1000))


def test_thousands_of_issues_need_few_descriptors(tmp_path):
    program = """
        import resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))
        for number in range(2000):
            say(number, str(number))
        emitter.drain()
    """
    finish(start(program, tmp_path))
    assert all(messages(tmp_path / f"{n}" / "trace.jsonl") == [n] for n in range(2000))


def test_a_full_disk_costs_exactly_the_updates_that_are_counted(tmp_path, trace):
    program = """
        import resource
        _, unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, unlimited))
        for number in range(100):
            say(number)
        try:
            emitter.drain()
        except OSError as error:
            print(error.count)
        resource.setrlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
        say("later")
    """
    stdout, stderr = finish(start(program, tmp_path))
    lost = int(stdout)
    *before, torn, notice, later = trace.read_bytes().splitlines()
    written = [json.loads(line)["message"] for line in [*before, notice, later]]
    assert written == [*range(100 - lost), {"count": lost}, "later"]
    assert not torn.endswith(b"}}")
    assert "File too large" in stderr
