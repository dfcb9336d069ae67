import pytest

from traceviz.index import pool, reading, workload


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "runs").mkdir()
    return tmp_path / "runs"


@pytest.fixture
def read(monkeypatch):
    """The path of each run that this process reads for the index."""
    paths, read_run = [], reading.read_run
    monkeypatch.setattr(reading, "read_run", lambda it: paths.append(it.path) or read_run(it))
    return paths


@pytest.fixture
def workers(monkeypatch):
    """The workers that are started. Even a few small runs are then worth two."""
    started, start = [], pool.start_worker
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr(workload, "_WORKER_BYTES", 1)
    monkeypatch.setattr(workload, "_BATCH_BYTES", 2 * workload._RUN_BYTES)

    def start_and_note(module):
        started.append(process := start(module))
        return process

    monkeypatch.setattr(pool, "start_worker", start_and_note)
    return started
