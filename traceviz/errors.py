"""The base of every error that traceviz raises on purpose."""


class TracevizError(Exception):
    """Its message is one line that names the cause and, where there is one, the way out."""


class SourceError(TracevizError):
    """An input cannot be opened, or copied to where it can be read."""


class StoreError(SourceError):
    """An agent's store gave no answer. It may only have been busy, so it is worth asking again."""
