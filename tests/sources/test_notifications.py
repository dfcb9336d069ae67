"""Notifications from the real file system."""

import asyncio
import shutil
import sys
import threading
from contextlib import contextmanager, suppress

import pytest

from tests.support.processes import PATIENCE_S, eventually
from traceviz.sources.notifications import notify_changes

any_bytes_in_names = pytest.mark.skipif(sys.platform != "linux", reason="names must be Unicode")


@contextmanager
def watching(folder):
    """Gives a check that a change to a file is announced. The watch must end when cancelled."""
    told, loop = set(), asyncio.new_event_loop()
    task = loop.create_task(notify_changes(folder, True, told.update))

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    def announces(path):
        return eventually(lambda: path.touch() or str(path) in told)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield announces
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join(PATIENCE_S)
    loop.close()


def test_a_folder_that_comes_late_and_is_made_anew(tmp_path, monkeypatch):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    monkeypatch.setenv("WATCHFILES_POLL_DELAY_MS", "3600000")
    folder = tmp_path / "traces"
    with watching(folder) as announces:
        (folder / "A").mkdir(parents=True)
        assert announces(folder / "A" / "first")
        shutil.rmtree(folder)
        (folder / "B").mkdir(parents=True)
        assert announces(folder / "B" / "second")


@any_bytes_in_names
def test_a_file_name_that_is_not_utf8_does_not_end_them(tmp_path):
    with watching(tmp_path) as announces:
        assert announces(tmp_path / "before")
        (tmp_path / "caf\udce9").touch()
        assert announces(tmp_path / "after")


@any_bytes_in_names
def test_a_folder_that_cannot_be_watched_is_told_once(tmp_path, caplog):
    (folder := tmp_path / "caf\udce9").mkdir()
    asyncio.run(asyncio.wait_for(notify_changes(folder, True, print), PATIENCE_S))
    [record] = caplog.records
    assert "polling instead" in record.getMessage()
