"""The report of a run's context."""

from collections.abc import Iterator

from traceviz.run import Run


def render(run: Run, part: str) -> str | None:
    return None


def render_all(run: Run) -> Iterator[tuple[str, str]]:
    yield from ()
