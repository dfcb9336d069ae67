"""The tags in which agents wrap the text that they inject."""


def tagged(text: str, tag: str) -> str:
    """Return what the first such tag holds, or nothing."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
