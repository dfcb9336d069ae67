import pytest

from tests.agents.gemini.records import header, write
from tests.support.stories import story


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session-a.jsonl"


@pytest.fixture
def tell(path):
    """Write a log, and read it in every way that must tell the same story."""
    return lambda *records: story(write(path, [header(), *records]))
