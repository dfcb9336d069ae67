"""`traceviz mcp`"""

from pathlib import Path

import click

from traceviz.cli.options import check_folder, history_dir_option


@click.command()
@history_dir_option
def mcp(folder: Path | None) -> None:
    """Let your agent search past runs, and read their findings, usage and lessons.

    It is a read-only Model Context Protocol server on standard input and output, which the agent
    starts. Its results are redacted.

    \b
    Examples:
      claude mcp add --scope user traceviz -- traceviz mcp
      codex mcp add traceviz -- traceviz mcp
    """
    from traceviz.mcp.server import make_server  # The SDK is slow to import.

    if folder:
        check_folder(folder)
    make_server([folder] if folder else None).run("stdio")
