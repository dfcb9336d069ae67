"""`traceviz hook`, as a person runs it. Claude Code's own calls never get this far."""

from pathlib import Path

import click

from traceviz.agents.claude.hooks import installation
from traceviz.agents.claude.hooks.installation import hook_command, read_settings, settings_path
from traceviz.cli.options import dir_option, issue_option
from traceviz.cli.output import warn


@click.command()
@dir_option
@issue_option
@click.option(
    "--install", is_flag=True, help="Add the hook, with these options, to Claude Code's settings."
)
@click.option("--uninstall", is_flag=True, help="Remove the hook from Claude Code's settings.")
def hook(trace_dir: Path | None, issue_id: str | None, install: bool, uninstall: bool) -> None:
    """Record Claude Code as it works, through its hooks.

    Once it is installed, Claude Code runs this command with a payload on standard input. It then
    prints nothing and always exits 0; its failures go to ~/.traceviz/hook-errors.log.

    \b
    Examples:
      traceviz hook --install
      traceviz hook --install --dir ~/traces
      traceviz hook --uninstall
    """
    if install == uninstall:
        raise click.UsageError("Give either --install or --uninstall.")
    path = settings_path()
    if install:
        _install(path, hook_command(trace_dir, issue_id))
    elif installation.uninstall(path):
        click.echo(f"Removed the hook from {path}")
    else:
        click.echo(f"The hook is not installed in {path}")


def _install(path: Path, command: str) -> None:
    if installation.install(path, command):
        click.echo(f"Installed the hook in {path}")
        click.echo("Start a new Claude Code session, and watch it with `traceviz serve`.")
        # Old versions skip the whole settings file when it names an event that they do not know.
        click.echo("If Claude Code reports an invalid key in its settings, upgrade it.")
    else:
        click.echo(f"The hook is already installed in {path}")
    if read_settings(path).get("disableAllHooks") is True:
        warn("nothing will be recorded until `disableAllHooks` is removed from that file")
