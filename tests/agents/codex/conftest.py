import pytest

from tests.support.codex import meta, write
from tests.support.stories import story


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rollout.jsonl"


@pytest.fixture
def tell(path):
    """Write a rollout, and read it in every way that must tell the same story."""
    return lambda *records, **facts: story(write(path, [meta(**facts), *records]))
