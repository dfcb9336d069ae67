import pytest

from tests.agents.pi.entries import chained, header, write
from tests.support.stories import story


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.jsonl"


@pytest.fixture
def tell(path):
    """Write a session, and read it in every way that must tell the same story."""
    return lambda *entries: story(write(path, [header(), *chained(entries)]))
