"""The manual stays true. `python -m tests.test_docs` writes its generated files anew."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import click
import jsonschema
import msgspec
import pytest

from tests.support import claude
from tests.support.corpus import TRACES
from tests.support.examples import blocks_in, commands_in, is_shown_as, sessions_in
from tests.support.exports import export
from tests.support.places import ROOT, SAMPLES
from traceviz import create_app, read_trace
from traceviz.agents.trace import wire
from traceviz.cli import COMMANDS, traceviz
from traceviz.model.provenance import Provenance
from traceviz.timeline.records import Record

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
INTRODUCTION = """\
# Commands

Results go to stdout, and warnings to stderr. An error is one line and a non-zero exit status. \
Colour is used only on a terminal, and not with `NO_COLOR` set. This page is made from `--help`.

For completion, put `eval "$(_TRACEVIZ_COMPLETE=bash_source traceviz)"` in `~/.bashrc`. For zsh \
use `zsh_source`, and for fish `_TRACEVIZ_COMPLETE=fish_source traceviz | source`.
"""


def command_reference():
    settings = traceviz.context_settings
    group = click.Context(traceviz, info_name="traceviz", terminal_width=96, **settings)
    sections = [INTRODUCTION]
    for name in COMMANDS:
        command = traceviz.get_command(group, name)
        text = command.get_help(click.Context(command, group, name))
        sections.append(f"## {name}\n\n```\n{text}\n```\n")
    return "\n".join(sections)


class TraceLine(wire.Line, kw_only=True):
    """One line of a trace.jsonl, version 1. Keys and kinds that are not named here are allowed."""

    # A reader takes these from the first line alone, so its struct leaves them out.
    issue_id: str
    issue_identifier: str
    executor_pid: str | None = None


def line_schema():
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(schema | msgspec.json.schema(TraceLine), indent=1) + "\n"


def check_lines(data):
    validator = jsonschema.Draft202012Validator(json.loads(line_schema()))
    lines = [json.loads(line) for line in data.splitlines()]
    for line in lines:
        validator.validate(line)
    assert not validator.is_valid(lines[0] | {"usage": {"inputTokens": -1}})
    assert not validator.is_valid({"type": "stderr"})


def test_the_schema_is_current_and_fits_what_is_written(tmp_path):
    assert (DOCS / "trace.schema.json").read_text("utf-8") == line_schema()
    chat = claude.write(tmp_path / "chat.jsonl", [claude.user("Go"), claude.assistant("Done")])
    check_lines(export(chat)[0])
    check_lines(export(SAMPLES / "SHOP-212", turns="2", shape_only=True)[0])


@pytest.mark.parametrize("path", TRACES)
def test_the_schema_fits_each_trace(path):
    check_lines(path.read_bytes())


def test_the_command_reference_is_current():
    # In a new process, since click keeps the help option of the context that first ran a command.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert (DOCS / "commands.md").read_text("utf-8") == pool.submit(command_reference).result()


def test_every_route_is_documented(tmp_path):
    manual = (DOCS / "embed.md").read_text("utf-8")
    for route in create_app(tmp_path).routes:
        path = re.sub(r"\{.*\}", "<id>", route.path)
        if not path.startswith(("/page/", "/static")):
            assert f"`{path}`" in manual


def test_every_field_is_documented():
    manual = (DOCS / "embed.md").read_text("utf-8")
    trace = read_trace(SAMPLES / "SHOP-212")
    for struct in (trace.stats, *Record.__subclasses__()):
        assert [name for name in struct.__struct_encode_fields__ if f"`{name}`" not in manual] == []


def test_every_stored_key_is_documented():
    code = " ".join(re.findall(r"`([^`\n]+)`", (DOCS / "trace-format.md").read_text("utf-8")))
    for struct in (TraceLine, wire.Extension, wire.StoredWait, wire.DiffDetail, Provenance):
        assert set(struct.__struct_encode_fields__) - set(re.findall(r"\w+", code)) == set()


every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings]


@every_page
def test_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    shutil.copytree(SAMPLES, tmp_path / SAMPLES.name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.delenv("COLUMNS", raising=False)
    subprocess.run([sys.executable, "-c", "\n".join(blocks_in(text, "python"))], check=True)
    for command, shown in sessions_in(text):
        printed = subprocess.run(["sh", "-c", f"exec 2>&1; {command}"], stdout=subprocess.PIPE)
        # Progress is shown only on a slow machine.
        output = re.sub(r"(?m)^traceviz: [a-z ]+, \d+%\n", "", printed.stdout.decode())
        assert is_shown_as(output, shown), f"{command}\n{output}"
    for name, *arguments in commands_in(text):
        command = traceviz.get_command(
            click.Context(traceviz), name if name in COMMANDS else "view"
        )
        known = {flag for it in command.params for flag in (*it.opts, *it.secondary_opts)}
        assert {it.partition("=")[0] for it in arguments if re.match("--?\\w", it)} <= known


def test_a_wrong_output_is_noticed():
    assert is_shown_as("a  \nb 1\nc\nd\n", "a\nb …\nd")
    assert not any(is_shown_as("a\nb\nc", it) for it in ("a\nb", "…\nb", "b…", "a…x…c"))


if __name__ == "__main__":
    (DOCS / "commands.md").write_text(command_reference(), "utf-8")
    (DOCS / "trace.schema.json").write_text(line_schema(), "utf-8")
