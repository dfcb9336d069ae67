"""What the index keeps of each run, beside its entry: one block of bytes for each question."""

from importlib import import_module

from traceviz.run import Run

# By name, the module whose `extract(run) -> bytes` makes the part. It is imported only to do that.
PARTS: dict[str, str] = {
    "text": "traceviz.history.search.extract",
    #
    # "requests": "traceviz.history.usage.extract",
    #
    # "mistakes": "traceviz.history.lessons.extract",
}


def parts_of(run: Run) -> dict[str, bytes]:
    """Return every part of a run that has been read to its end."""
    return {name: import_module(module).extract(run) for name, module in PARTS.items()}
