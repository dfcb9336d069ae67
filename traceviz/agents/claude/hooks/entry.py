"""The entry point of `traceviz hook`. Stdout always stays empty, and the exit status is 0.

Claude Code gives a hook's stdout to the model, and takes status 2 as an order to block the tool.
So all that can fail, the import of third-party code included, happens inside one guard.
"""

import os
from collections.abc import Sequence
from getopt import GetoptError, getopt
from typing import NoReturn

from traceviz.agents.claude.hooks.error_log import log_error, print_error
from traceviz.agents.claude.hooks.standard_input import read_input
from traceviz.errors import TracevizError

_HELP = "see `traceviz hook --help`"


def run_hook(arguments: Sequence[str]) -> NoReturn:
    """Record the payload on standard input, and exit the process."""
    try:
        if os.isatty(0):
            print_error(f"Claude Code runs this command, once `--install` has set it up; {_HELP}")
        else:
            # Read first, so that Claude Code never writes to a closed pipe.
            data, problem = read_input()
            trace_dir, issue_id = parse_options(arguments)
            from traceviz.agents.claude.hooks.recorder import record, record_incomplete

            if problem:
                record_incomplete(data, trace_dir, issue_id)
                raise TracevizError(f"standard input {problem}; the rest is not recorded")
            record(data, trace_dir, issue_id)
    except BaseException as error:
        log_error(error)
    finally:
        # Nothing is buffered. An ordinary exit is slower, and its status is 120 if a flush fails.
        os._exit(0)


def parse_options(arguments: Sequence[str]) -> tuple[str | None, str | None]:
    """Return the values of `--dir` and `--issue`, without the cost of importing click."""
    try:
        options, extra = getopt(list(arguments), "", ["dir=", "issue="])
    except GetoptError as error:
        raise TracevizError(f"{error}; {_HELP}") from None
    if extra:
        raise TracevizError(f"unexpected argument {extra[0]!r}; {_HELP}")
    values = dict(options)
    return values.get("--dir"), values.get("--issue")
