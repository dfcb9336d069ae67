"""What the index keeps of each run, beside its entry: one block of bytes for each question."""

# By name, the module whose `extract(run) -> bytes` makes the part. It is imported only to do that.
PARTS: dict[str, str] = {
    "text": "traceviz.history.search.extract",
    "requests": "traceviz.history.usage.extract",
    "mistakes": "traceviz.history.lessons.extract",
}
