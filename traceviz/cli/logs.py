"""The package's log, as warnings on stderr."""

import logging

from traceviz.cli.output import warn


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def log_to_stderr() -> None:
    logging.getLogger("traceviz").addHandler(_Handler())
