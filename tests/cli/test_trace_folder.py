"""`--dir` means the same to every command that writes traces."""

import json

import pytest

from tests.agents.claude.hooks.support import prompt
from tests.support import claude
from tests.support.processes import run

COMMANDS = {
    "emit": (["--issue", "T"], {"type": "checkpoint", "message": "Saved"}),
    "hook": ([], prompt()),
    "import": (["run.jsonl"], None),
    "demo": ([], None),
    "record": (["--issue", "T", "--", "true"], None),
}


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(("given", "place"), [("~/kept", "kept"), ("", ".traceviz/issues")])
def test_a_tilde_is_home_and_nothing_is_the_default(name, given, place, private_home, tmp_path):
    claude.write(tmp_path / "run.jsonl", [claude.user("Fix it"), claude.assistant("Done")])
    arguments, line = COMMANDS[name]
    finished = run(
        name, f"--dir={given}", *arguments, input=json.dumps(line).encode(), cwd=tmp_path
    )
    assert finished.returncode == 0, finished.stderr
    assert len(list((private_home / place).glob("*/trace.jsonl"))) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["run.jsonl"]
