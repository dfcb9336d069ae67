"""Many runs are read by worker processes, for a command and for a server."""

import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.index.support import answers, everything, session_id, write_session, write_sessions
from traceviz.history.history import History
from traceviz.index import pool
from traceviz.index.database import index_path
from traceviz.live.catalogs import FolderCatalog
from traceviz.live.library import Library

# A worker that the system kills when it meets one run, as it would for want of memory.
DOOMED = """
import os, sys
from traceviz.index import worker
read = worker.read_run
worker.read_run = lambda it: os.kill(os.getpid(), 9) if it.id == sys.argv[1] else read(it)
worker.main()
"""


def test_workers_give_what_one_process_does_from_any_thread(folder, request, read):
    write_sessions(folder, 6)
    alone, progress = answers(folder), []
    index_path().unlink()
    read.clear()
    workers = request.getfixturevalue("workers")
    with ThreadPoolExecutor() as threads:
        history = threads.submit(History.open, [folder], progress.append).result()
    assert (everything(history), read) == (alone, [])
    assert (len(progress), progress[-1], sorted(progress)) == (3, 1, progress)
    assert [it.poll() is None for it in workers] == [False, False]


def test_a_run_that_kills_its_worker_costs_no_other(folder, workers, monkeypatch):
    paths = write_sessions(folder, 4)
    command = [sys.executable, "-c", DOOMED, session_id(2)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    monkeypatch.setattr(pool, "start_worker", lambda _: subprocess.Popen(command, **pipes))
    history = History.open([folder])
    assert (len(history.runs()), list(history.unreadable)) == (3, [str(paths[2])])


def test_where_no_worker_can_start_the_runs_are_read_all_the_same(folder, workers, monkeypatch):
    write_sessions(folder, 4)
    monkeypatch.setattr(sys, "executable", str(folder / "missing"))
    assert len(History.open([folder]).runs()) == 4


def test_a_worker_imports_nothing_from_the_current_folder(folder, workers, monkeypatch, read):
    write_sessions(folder, 4)
    (folder / "msgspec.py").write_text("raise SystemExit")
    monkeypatch.chdir(folder)
    assert (len(History.open([folder]).runs()), read) == (4, [])


def test_a_server_builds_the_index_follows_a_run_and_forgets_one(folder, workers, read):
    paths = write_sessions(folder, 5)
    for path in paths:
        os.utime(path, (1e9, 1e9))

    async def serve():
        library = Library(FolderCatalog(folder), poll=True)
        async with library.running():
            runs = await library.current(None)
            assert [(it.summary.total_turns, it.reader) for it in runs] == [(1, None)] * 5
            assert all(it.entries("all") for it in runs)
            count = len(workers)
            await asyncio.to_thread(answers, folder)
            assert (len(workers), read) == (count, [])
            write_session(folder, 0, "again")
            paths[1].unlink()
            return [it.summary.total_turns for it in await library.current(None)]

    assert asyncio.run(serve()) == [2, 1, 1, 1]
    assert session_id(1).encode() not in index_path().read_bytes()
