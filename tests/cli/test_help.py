import os
import re
import shlex
import shutil
import subprocess

import click
import pytest

from tests.support.places import TRACEVIZ
from tests.support.processes import run
from traceviz.cli import COMMANDS, SECTIONS, traceviz


def completed(line):
    words = f"traceviz {line}"
    typed = {"COMP_WORDS": words, "COMP_CWORD": str(len(words.split(" ")) - 1)}
    finished = run(env=os.environ | typed | {"_TRACEVIZ_COMPLETE": "bash_complete"})
    return finished.stdout.decode().split()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sta", ["plain,stats", "plain,status"]),
        ("--v", ["plain,--version"]),
        ("runs/", ["file,runs/"]),
        ("diagnose ru", ["file,ru"]),
        ("serve ", ["dir,"]),
        ("export a --format j", ["plain,jsonl", "plain,jsonl.gz"]),
        ("export a --sh", ["plain,--shape-only"]),
        ("export a -o ", ["file,"]),
    ],
)
def test_completion(line, expected):
    assert completed(line) == expected


@pytest.mark.skipif(not shutil.which("bash"), reason="no bash")
def test_completion_works_in_bash(tmp_path):
    (tmp_path / "traceviz").write_text(f'#!/bin/sh\nexec {shlex.join(TRACEVIZ)} "$@"\n')
    (tmp_path / "traceviz").chmod(0o755)
    script = """eval "$(_TRACEVIZ_COMPLETE=bash_source traceviz)"
    COMP_WORDS=(traceviz rec); COMP_CWORD=1; _traceviz_completion traceviz
    echo "${COMPREPLY[@]}" """
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    finished = subprocess.run(["bash", "-c", script], env=environment, capture_output=True)
    assert finished.stdout == b"record recall\n"


def test_the_commands_are_grouped():
    text = run("--help").stdout.decode()
    assert re.findall(r"^(\w[\w ]*):$", text, re.MULTILINE) == ["Options", *SECTIONS]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_examples_whose_options_exist(name):
    command = traceviz.get_command(click.Context(traceviz), name)
    examples = re.findall(rf"traceviz {name}\b(.*)", command.help.partition("Examples:")[2])
    options = {option for parameter in command.params for option in parameter.opts}
    used = {
        word for each in examples for word in each.partition(" -- ")[0].split() if word[0] == "-"
    }
    assert examples
    assert used - {"-", "--"} <= options
