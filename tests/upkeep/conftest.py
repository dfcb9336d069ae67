import socket

import pytest


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "issues").mkdir(0o700)
    return folder


@pytest.fixture
def free_port():
    """Bound but not listening, so it can be bound again and is handed to no one else meanwhile."""
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
