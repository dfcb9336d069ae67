"""The `traceviz` command.

`traceviz hook` runs at every tool call and may not fail, so it goes round the CLI library, which
is slow to import and exits 2 on a bad flag.
"""

import sys

# With one of these, it is a person who runs `traceviz hook`, and errors are reported as usual.
_HOOK_SETUP_FLAGS = {"--install", "--uninstall", "--help", "-h"}


def main() -> None:
    if sys.argv[1:2] == ["hook"] and _HOOK_SETUP_FLAGS.isdisjoint(sys.argv[2:]):
        from traceviz.capture.hooks.entry import run_hook

        run_hook(sys.argv[2:])
    else:
        from traceviz.cli import run

        run()


if __name__ == "__main__":
    main()
