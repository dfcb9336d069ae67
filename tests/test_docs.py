"""The manual stays true. `python -m tests.test_docs` writes the command reference anew."""

import re
import shutil
import subprocess
import sys

import click
import pytest

from tests.support.places import ROOT, SAMPLES
from traceviz import create_app, read_trace
from traceviz.cli import COMMANDS, traceviz

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
INTRODUCTION = """\
# Commands

Results go to stdout, and warnings to stderr. An error is one line and a non-zero exit status. \
Colour is used only on a terminal, and not with `NO_COLOR` set. This page is made from `--help`.
"""


def command_reference():
    group = click.Context(traceviz, info_name="traceviz", terminal_width=96)
    sections = [INTRODUCTION]
    for name in COMMANDS:
        command = traceviz.get_command(group, name)
        text = command.get_help(click.Context(command, group, name))
        sections.append(f"## {name}\n\n```\n{text}\n```\n")
    return "\n".join(sections)


def test_the_command_reference_is_current():
    assert (DOCS / "commands.md").read_text("utf-8") == command_reference()


def test_every_route_is_documented(tmp_path):
    manual = (DOCS / "server.md").read_text("utf-8")
    for route in create_app(tmp_path).routes:
        path = re.sub(r"\{.*\}", "<id>", route.path)
        if not path.startswith(("/page/", "/static")):
            assert f"`{path}`" in manual


def test_every_field_is_documented():
    manual = (DOCS / "reading.md").read_text("utf-8")
    trace = read_trace(SAMPLES / "SHOP-212")
    for struct in (trace.stats, *trace.events):
        assert [name for name in struct.__struct_encode_fields__ if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_run(page, tmp_path):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists()
    shutil.copytree(SAMPLES, tmp_path / SAMPLES.name)
    examples = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    subprocess.run([sys.executable, "-c", "\n".join(examples)], cwd=tmp_path, check=True)


if __name__ == "__main__":
    (DOCS / "commands.md").write_text(command_reference(), "utf-8")
