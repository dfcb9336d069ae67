"""The `traceviz` command.

`traceviz hook` runs at every tool call, and `traceviz status --line` at every prompt. They may not
fail, so they go round the CLI library, which is slow to import and exits 2 on a bad flag.
"""

import os
import sys

_HELP = {"--help", "-h"}
# With one of these, it is a person who runs `traceviz hook`, and errors are reported as usual.
_HOOK_SETUP_FLAGS = {"--install", "--uninstall", *_HELP}


def _put_own_modules_first() -> None:
    """Move PYTHONPATH and the current folder to the end of the import path.

    They are set for the agent, and its `queue.py` must not replace the standard one. They stay on
    the path because traceviz may be installed there.
    """
    given = os.environ.get("PYTHONPATH")
    theirs = {os.path.abspath(entry) for entry in given.split(os.pathsep)} if given else set()
    standard = os.path.dirname(os.__file__)
    if not sys.flags.safe_path:
        theirs.add(sys.path[0])
    sys.path.sort(key=lambda entry: entry in theirs and entry != standard)


def main() -> None:
    if sys.argv[1:2] == ["record"]:
        _put_own_modules_first()
    if sys.argv[1:2] == ["hook"] and _HOOK_SETUP_FLAGS.isdisjoint(sys.argv[2:]):
        from traceviz.agents.claude.hooks.entry import run_hook

        run_hook(sys.argv[2:])
    elif sys.argv[1:2] == ["status"] and "--line" in sys.argv and _HELP.isdisjoint(sys.argv):
        from traceviz.fleet.status_line import print_line

        print_line(sys.argv[2:])
    else:
        from traceviz.cli import run

        run()


if __name__ == "__main__":
    main()
