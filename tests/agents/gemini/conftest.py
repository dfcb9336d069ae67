import pytest

from tests.agents.gemini.records import header, write
from tests.support.stories import story
from traceviz.run import Run
from traceviz.timeline.keep import Keep


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session-a.jsonl"


@pytest.fixture
def tell(path):
    """Write a log, and read it in every way that must tell the same story."""

    def read(*records):
        write(path, [header(), *records])
        assert Run.open(path, Keep.FIGURES).stats() == Run.open(path).stats()
        return story(path)

    return read
