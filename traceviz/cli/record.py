"""`traceviz record`: run an ACP agent behind the recording proxy.

The options are checked by the recorder, since a bad one must not keep the agent from starting.
"""

import os

import click

from traceviz.capture.acp.inheritance import is_open
from traceviz.capture.acp.proxy import exit_as, run_proxy, run_unrecorded
from traceviz.cli.options import DIR_HELP, complete_folders, issue_option
from traceviz.cli.output import warn


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--dir",
    "trace_dir",
    default="",
    metavar="DIR",
    shell_complete=complete_folders,
    help=DIR_HELP,
)
@issue_option
@click.argument("command", nargs=-1, required=True, metavar="-- AGENT COMMAND...")
def record(trace_dir: str, issue_id: str | None, command: tuple[str, ...]) -> None:
    """Run an Agent Client Protocol agent, and record its sessions.

    Put this in front of the agent's command in an editor or a daemon. Its streams, signals and
    exit status pass through unchanged.

    \b
    Examples:
      traceviz record -- npx @agentclientprotocol/claude-agent-acp
      traceviz record --dir ~/traces --issue 7 -- my-agent --acp
    """
    if os.isatty(0) and os.isatty(1):
        # Editors run the same command in a terminal to log in, and that needs the terminal itself.
        warn("not recording, because the agent is run from a terminal and not by an ACP client")
        exit_as(run_unrecorded(command))
    if not all(map(is_open, (0, 1, 2))):
        exit_as(run_unrecorded(command))  # There is no stream to copy, or none to warn on.
    exit_as(run_proxy(command, trace_dir, issue_id or ""))
