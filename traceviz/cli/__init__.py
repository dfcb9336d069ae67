"""The command line. A command's module is imported only when that command runs."""

import io
import keyword
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

import click

from traceviz.cli.output import warn
from traceviz.errors import TracevizError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Each command is the function of that name in the module of that name.
SECTIONS = {
    "Look": {
        "view": "Open a trace in the browser; `traceviz FILE` is short for this.",
        "serve": "Serve a folder of traces, live.",
    },
    "Ask about a trace": {
        "stats": "Print status, turns, tool calls and tokens.",
        "events": "Print the timeline.",
        "changes": "Print the net diff of the run, or of one turn.",
        "diagnose": "Say where and why the run went wrong, and score it.",
        "compare": "Set two runs side by side, or a folder's by model, agent or goal.",
    },
    "Ask about all your runs": {
        "search": "Find the runs that hold a text, or that changed a file.",
        "lessons": "Print the mistakes that recur across runs.",
        "mcp": "Let your agent ask these questions, as an MCP server.",
        "usage": "Print tokens and dollars, by day, project, model and more.",
    },
    "Get traces": {
        "emit": "Append updates, read as JSON lines, to a trace.",
        "record": "Record an ACP agent, as a proxy in front of it.",
        "hook": "Record Claude Code as it works, through its hooks.",
        "import": "Keep a redacted copy of an agent's run.",
        "demo": "Simulate a run, and diagnose it or watch it live.",
    },
    "Share": {
        "export": "Write one redacted file to attach to a bug report, or send OTLP.",
    },
    "Run a folder of traces": {
        "status": "Print every run, with those that need attention first.",
        "recall": "Print what happened lately, for a person or the next agent.",
        "doctor": "Check the trace folder, the hook and the port, on evidence.",
        "prune": "List old traces, and with --yes delete them.",
    },
}
COMMANDS = [name for section in SECTIONS.values() for name in section]


class Commands(click.Group):
    """The group of commands. It imports each only when needed, and takes a file for `view`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = f"{cmd_name}_" if keyword.iskeyword(cmd_name) else cmd_name
        command: click.Command = getattr(import_module(f"{__name__}.{name}"), name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own_options = {name for param in self.get_params(ctx) for name in param.opts}
        if args and args[0] not in {*COMMANDS, *own_options} and _may_be_view_argument(args[0]):
            args = ["view", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        """Complete a command, importing none for it; or a file, for `traceviz FILE`."""
        from click.shell_completion import CompletionItem

        if incomplete.startswith("-"):
            return click.Command.shell_complete(self, ctx, incomplete)
        helps = {name: text for section in SECTIONS.values() for name, text in section.items()}
        found = [CompletionItem(it, help=helps[it]) for it in helps if it.startswith(incomplete)]
        return found or [CompletionItem(incomplete, type="file")]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(8), text) for name, text in commands.items()])


def _may_be_view_argument(word: str) -> bool:
    """Return whether it is for `view`. A bare word that names no file is a mistyped command."""
    return not word.isalpha() or os.path.exists(word)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="traceviz")
def traceviz() -> None:
    """What did my agent do, and where did it go wrong?

    \b
    Examples:
      traceviz run/trace.jsonl             open a run in the browser
      traceviz view --last                 your newest run, by any agent
      traceviz serve                       all of your runs, live
      traceviz diagnose run/trace.jsonl    where it went wrong
      traceviz export run -o run.html      one redacted page to attach

    \b
    Completion, in ~/.bashrc (for zsh or fish, use zsh_source or fish_source):
      eval "$(_TRACEVIZ_COMPLETE=bash_source traceviz)"
    """


def run() -> None:
    """Run the command line, turning every expected failure into one line on stderr."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(traceviz.main(prog_name="traceviz", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "traceviz"
        warn(f"{error.format_message()} See `{command} --help`.")
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except (TracevizError, OSError) as error:
        warn(str(error))
        sys.exit(1)
