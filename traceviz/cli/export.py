"""`traceviz export`"""

import os
import sys
from typing import Any, get_args

import click
from msgspec.structs import replace

from traceviz.agents.trace.provenance import export_notes
from traceviz.cli.export_target import STDOUT, open_output, parse_output_name, refuse_inputs
from traceviz.cli.options import complete_files, json_option
from traceviz.cli.output import progress_line, warn
from traceviz.cli.results import print_json
from traceviz.cli.run_names import last_option, named_or_last
from traceviz.export import otlp
from traceviz.export.dry_run import (
    RemovalSite,
    ReviewItem,
    is_personal,
    list_for_review,
    list_removals,
    review_note,
)
from traceviz.export.formats import size_advice, write_prepared
from traceviz.export.job import collect_garbage_rarely
from traceviz.export.options import Format, Options, Progress
from traceviz.export.prepare import PreparedTrace
from traceviz.sources.source import open_source
from traceviz.text import one_line, plural


@click.command()
@click.argument("file", required=False, shell_complete=complete_files)
@last_option
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    shell_complete=complete_files,
    help="The file to write, or - for standard output.",
)
@click.option(
    "--format",
    "chosen",
    type=click.Choice(get_args(Format)),
    help="Instead of going by OUT's name.",
)
@click.option("--events", metavar="A:B", help="Only these events, both ends included.")
@click.option("--turns", metavar="A:B", help="Only these turns, both ends included.")
@click.option(
    "--finding", type=int, metavar="N", help="Only this finding, as `diagnose` numbers it."
)
@click.option("--shape-only", is_flag=True, help="No prompts, replies, arguments or outputs.")
@click.option(
    "--redact", "texts", multiple=True, metavar="TEXT", help="Remove this too. Repeatable."
)
@click.option(
    "--redact-regex", "patterns", multiple=True, metavar="RE", help="The same, for an RE2 pattern."
)
@click.option("--redact-random", is_flag=True, help="Also remove what --dry-run lists for review.")
@click.option("--keep-images", is_flag=True, help="Keep images, which cannot be checked.")
@click.option("--no-redact", is_flag=True, help="Remove nothing.")
@click.option("--dry-run", is_flag=True, help="List what would go, and what to review.")
@click.option("--endpoint", metavar="URL", help="Send spans to this OTLP/HTTP endpoint.")
@click.option("--content", is_flag=True, help="Put prompts, arguments and results in the spans.")
@json_option
def export(
    file: str | None,
    last: bool,
    output: str | None,
    chosen: Format | None,
    no_redact: bool,
    dry_run: bool,
    endpoint: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Write one redacted file to share, or send a run to an OpenTelemetry backend.

    FILE is anything that the other commands read. OUT's name picks the format: .html (the viewer,
    in one page), .jsonl, .jsonl.gz, .md or .atif.json (a trajectory for Harbor), and any of them
    inside a zip, as in run.html.zip.

    \b
    Examples:
      traceviz export run/trace.jsonl -o run.html.zip
      traceviz export run/trace.jsonl --finding 1 -o loop.md
      traceviz export run/trace.jsonl --redact acme --dry-run
      traceviz export run/trace.jsonl --endpoint http://localhost:4318
    """
    options = Options(redact=not no_redact, **given)
    if no_redact and (options.texts or options.patterns or options.redact_random):
        raise click.UsageError(
            "--no-redact cannot go with --redact, --redact-regex or --redact-random."
        )
    if endpoint is not None and chosen not in (None, "otlp"):
        raise click.UsageError("--endpoint sends OTLP, so it cannot go with another --format.")
    if endpoint is not None and output is not None:
        raise click.UsageError("Give -o or --endpoint, not both.")
    file = named_or_last(file, last)
    if dry_run:
        _list_hits(file, options, as_json)
    elif endpoint is not None:
        _send(file, options, endpoint, as_json)
    elif output is None:
        raise click.UsageError("Name a file with -o, such as -o run.html.")
    elif output == STDOUT and as_json:
        raise click.UsageError("--json needs standard output, so name a file with -o.")
    else:
        stem, form, zipped = parse_output_name(output, chosen)
        if options.content and form != "otlp":
            raise click.UsageError("--content is for --format otlp and --endpoint.")
        _write(file, replace(options, format=form, zip=zipped), output, stem, as_json)


def _prepare(file: str, options: Options, progress: Progress) -> PreparedTrace:
    collect_garbage_rarely()
    source = open_source(file)
    prepared = PreparedTrace(source, options, progress)
    for warning in prepared.original.losses():
        warn(f"{source.name}: {warning}")
    return prepared


def _write(file: str, options: Options, output: str, stem: str, as_json: bool) -> None:
    if options.format == "otlp":
        otlp.check_installed()
    is_binary = options.zip or options.format == "jsonl.gz"
    with progress_line() as progress, open_output(output, is_binary=is_binary) as out:
        prepared = _prepare(file, options, progress)
        inputs = [*prepared.original.paths, *prepared.original.source.made_from]
        refuse_inputs(output, [sys.stdin.fileno()] if file == "-" else [*inputs])
        write_prepared(prepared, options, out, progress, stem)
    if output == STDOUT:
        for note in _notes(prepared):
            warn(note)
        return
    size = os.path.getsize(output)
    result = {"output": one_line(output), "format": options.format, "bytes": size}
    _report(f"Wrote {output} ({_size(size)}).", result, prepared, as_json)
    if advice := size_advice(size, options):
        warn(advice)


def _send(file: str, options: Options, endpoint: str, as_json: bool) -> None:
    otlp.check_installed()
    from traceviz.export.otlp.finished_run import send_spans

    with progress_line() as progress:
        prepared = _prepare(file, options, progress)
        count = send_spans(prepared.read(), endpoint, progress, content=options.content)
    _report(f"Sent {plural(count, 'span')}.", {"spans": count}, prepared, as_json)


def _list_hits(file: str, options: Options, as_json: bool) -> None:
    with progress_line() as progress:
        prepared = _prepare(file, options, progress)
        places = list(list_removals(prepared))
    review = list(list_for_review(prepared))
    for place in () if as_json else sorted(places, key=is_personal):
        times = f" ({place.count} times)" if place.count > 1 else ""
        print(f"{_where(place)}, {place.field}: {place.kind}{times}  {place.context}".rstrip())
    if review and not as_json:
        print("To review, since these look random and would stay:")
        for item in review:
            print(f"{_where(item)}: {item.before}{item.text}")
    _report("Nothing was written.", {"hits": places, "review": review}, prepared, as_json)


def _where(place: RemovalSite | ReviewItem) -> str:
    return f"event {place.event} ({place.name})" if place.event else f"{place.name or 'a'} line"


def _notes(prepared: PreparedTrace) -> list[str]:
    notes = export_notes(prepared.provenance)
    if count := len(prepared.review.found):
        notes.append(f"{review_note(count)} Review with --dry-run, or add --redact-random.")
    return notes


def _report(headline: str, result: dict[str, Any], prepared: PreparedTrace, as_json: bool) -> None:
    if as_json:
        provenance = prepared.provenance
        facts = {"removed": provenance.removed, "slice": provenance.slice}
        print_json(
            result
            | facts
            | {"shapeOnly": provenance.shape_only, "toReview": len(prepared.review.found)}
        )
    else:
        print("\n".join(map(one_line, [headline, *_notes(prepared)])))


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{max(1, round(size / 1e3))} kB"
