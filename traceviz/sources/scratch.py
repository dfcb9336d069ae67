"""A private working copy. It has no name on the disk, so it goes with the process."""

import tempfile
from contextlib import suppress

from traceviz.errors import SourceError


class Scratch:
    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115  # Its reader closes it.

    def write(self, data: bytes) -> None:
        try:
            self.file.write(data)
        except OSError as error:
            raise self._give_up(error) from None

    def flush(self) -> None:
        try:
            self.file.flush()
        except OSError as error:
            raise self._give_up(error) from None

    def _give_up(self, error: OSError) -> SourceError:
        with suppress(OSError):  # Closing tries the write again.
            self.file.close()
        cause = (error.strerror or str(error)).lower()
        return SourceError(
            f"cannot write a working copy in {tempfile.gettempdir()}: {cause}; "
            "set TMPDIR to a folder with room"
        )
