"""`traceviz changes`"""

import sys

import click

from traceviz.analysis.net_diff.compose import NetDiffs
from traceviz.analysis.net_diff.git_patch import hunk_lines, patch_of
from traceviz.analysis.net_diff.prompts import Prompts
from traceviz.analysis.net_diff.records import NetDiff, NetFile, NetHunk
from traceviz.cli.options import complete_files, json_option
from traceviz.cli.output import warn
from traceviz.cli.results import print_json, read_and_warn, styled
from traceviz.cli.run_names import last_option, named_or_last
from traceviz.errors import TracevizError
from traceviz.model.events import Event
from traceviz.text import mend, one_line, plural, printable

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_PROMPT_CHARS = 60
_EDITS_NAMED = 5


@click.command()
@click.argument("file", required=False, shell_complete=complete_files)
@last_option
@click.option("--turn", type=click.IntRange(min=1), metavar="N", help="Only this turn's changes.")
@click.option("--patch", is_flag=True, help="Print the complete files as a patch for `git apply`.")
@json_option
def changes(file: str | None, last: bool, turn: int | None, patch: bool, as_json: bool) -> None:
    """Print the net diff of a run, file by file.

    Edits are composed, so a line that was added and later removed is not in it. A file whose diff
    may not be exact is marked, with the reason. FILE can also be a run's id, or a unique start of
    one.

    \b
    Examples:
      traceviz changes --last
      traceviz changes 03a1382e --turn 2
      traceviz changes 03a1382e --patch | git apply
    """
    if patch and as_json:
        raise click.UsageError("Give --patch or --json, not both.")
    run = read_and_warn(named_or_last(file, last))
    if turn and turn > (count := run.timeline.turns.count):
        raise TracevizError(f"there is no turn {turn}: the run has {plural(count, 'turn')}")
    net = NetDiffs(run.timeline, run.bodies).of(turn)
    run.check_unchanged()
    if patch:
        _print_patch(net)
    elif as_json:
        prompts = Prompts(run.timeline.rows.all)
        files = [_record(each, prompts) for each in net.files]
        print_json({"files": files, "sweepEventId": net.sweep and net.sweep.id})
    else:
        _print_text(net, Prompts(run.timeline.rows.all))


def _print_patch(net: NetDiff) -> None:
    """A terminal gets no control characters. Anything else gets the files' own bytes."""
    for file in net.files:
        if file.complete:
            patch = patch_of(file)
            sys.stdout.buffer.write((printable(patch) if sys.stdout.isatty() else patch).encode())
    sys.stdout.buffer.flush()
    for file in net.files:
        if not file.complete:
            warn(f"left out {file.path}: {' '.join(doubt.reason for doubt in file.doubts)}")
    if net.sweep:
        warn(_sweep_note(net.sweep))
    if not net.files:
        warn("no file was changed")


def _sweep_note(sweep: Event) -> str:
    command = one_line(sweep.preview)[:_PROMPT_CHARS]
    return f"`{command}` (event {sweep.id}) ran after edits, and may have changed files further."


def _record(file: NetFile, prompts: Prompts) -> dict[str, object]:
    return {
        "path": file.path,
        "oldPath": file.old_path,
        "status": file.status,
        "added": file.added,
        "removed": file.removed,
        "complete": file.complete,
        "reasons": [doubt.reason.value for doubt in file.doubts],
        "eventIds": [event.id for event in file.events],
        "hunks": [
            {
                "oldStart": hunk.old_start,
                "newStart": hunk.new_start,
                "lines": [mend(line[:-1]) for line in list(hunk_lines(hunk))[1:]],
                "eventIds": [edit.id for edit in hunk.edits],
                "promptIds": [prompt.id for prompt in prompts.behind(hunk.edits)],
            }
            for hunk in file.hunks
        ],
    }


def _print_text(net: NetDiff, prompts: Prompts) -> None:
    if not net.files:
        print("No file was changed.")
        return
    doubted = sum(not file.complete for file in net.files)
    total = f"{plural(len(net.files), 'file')} changed, +{net.added:,} -{net.removed:,}"
    print(f"{total}; {doubted:,} incomplete" if doubted else total)
    for file in net.files:
        print(f"  {f'+{file.added:,}':>7} {f'-{file.removed:,}':>7}  {_title(file)}")
    if net.sweep:
        print(styled(_sweep_note(net.sweep), "yellow"))
    for file in net.files:
        print(f"\n{styled(f'=== {_title(file)}', 'blue')}")
        for doubt in file.doubts:
            print(styled(f"! {doubt.reason} (event {doubt.event.id})", "yellow"))
        for hunk in file.hunks:
            header, *lines = (printable(line[:-1]) for line in hunk_lines(hunk))
            shown = (f"{header} {_origin(hunk, prompts)}", *lines)
            print("\n".join(styled(line, _COLOURS.get(line[:1])) for line in shown))


def _title(file: NetFile) -> str:
    notes: list[str] = [file.status] * (file.status in ("added", "deleted"))
    notes += [f"moved from {file.old_path}"] * (file.status == "moved")
    notes += ["incomplete"] * (not file.complete)
    return one_line(f"{file.path} ({', '.join(notes)})" if notes else file.path)


def _origin(hunk: NetHunk, prompts: Prompts) -> str:
    ids = ["…"] * (len(hunk.edits) > _EDITS_NAMED) + [it.id for it in hunk.edits[-_EDITS_NAMED:]]
    told = f"event{'s' * (len(ids) > 1)} {', '.join(ids)}"
    for prompt in prompts.behind(hunk.edits[-1:]):
        text = one_line(prompt.preview)
        told += f' · "{text[:_PROMPT_CHARS]}{"…" * (len(text) > _PROMPT_CHARS)}"'
    return told
