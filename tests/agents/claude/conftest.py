import pytest

from tests.support import claude


@pytest.fixture
def chat(tmp_path):
    """Writes a transcript of these records, in place of the last."""

    def write(*records, **options):
        path = tmp_path / f"{claude.SESSION}.jsonl"
        path.write_bytes(claude.encode(records, **options))
        return path

    return write
