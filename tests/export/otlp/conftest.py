import os

import pytest

from tests.export.otlp.receiver import Receiver


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    """This user's own backend and proxy must get nothing from a test."""
    for name in list(os.environ):
        if name.startswith("OTEL_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def receiver():
    receiver = Receiver()
    yield receiver
    receiver.stop()
