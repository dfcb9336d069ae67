import json
import shutil
import subprocess
import sys

import pytest

from tests.agents.claude.hooks.support import encode, prompt
from tests.support.processes import run
from traceviz.agents.claude.hooks.events import RECORDED_EVENTS
from traceviz.agents.claude.hooks.installation import (
    BadSettings,
    hook_command,
    install,
    installed_commands,
    is_hook_command,
    read_settings,
    settings_path,
    uninstall,
    windows_command,
)

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
COMMAND = hook_command(None, None)
LINT = {"type": "command", "command": "make lint"}
THEIRS = {
    "model": "größer \ud83d",
    "hooks": {"Stop": [{"matcher": "*", "hooks": [LINT]}, {"hooks": []}], "Setup": [], "X": 1},
    "env": {"B": "2", "A": "1"},
}


@pytest.fixture
def path():
    settings_path().parent.mkdir()
    settings_path().write_text(json.dumps(THEIRS))
    return settings_path()


def run_in_shell(command, **options):
    return subprocess.run(
        command, shell=True, input=encode(prompt()), capture_output=True, **options
    )


@posix_only
def test_the_installed_command_ignores_the_path_and_the_projects_modules(tmp_path):
    finished = run("hook", "--install", "--dir", "it's $HOME", "--issue=-h", cwd=tmp_path)
    assert finished.returncode == 0
    assert str(settings_path()) in finished.stdout.decode()
    assert settings_path().stat().st_mode & 0o77 == 0
    project = tmp_path / "project"
    project.mkdir()
    for name in ("traceviz.py", "json.py"):
        (project / name).write_text("raise SystemExit(2)")
    [command] = installed_commands(read_settings(settings_path()))["UserPromptSubmit"]
    settings = {"HOME": str(tmp_path), "PATH": "", "PYTHONPATH": str(project)}
    recorded = run_in_shell(command, cwd=project, env=settings)
    assert (recorded.returncode, recorded.stdout, recorded.stderr) == (0, b"", b"")
    assert b"Mend the till." in (tmp_path / "it's $HOME" / "-h" / "trace.jsonl").read_bytes()

    assert b"Removed" in run("hook", "--uninstall").stdout
    assert read_settings(settings_path()) == {}


@posix_only
@pytest.mark.parametrize("script", [None, "#!/bin/sh\nexit 2"])
def test_a_missing_or_broken_interpreter_blocks_nothing(tmp_path, monkeypatch, script):
    python = tmp_path / "python"
    if script:
        python.write_text(script)
        python.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(python))
    assert run_in_shell(hook_command(None, None)).returncode == 0


@posix_only
@pytest.mark.parametrize("shell", [["bash", "-c"], ["pwsh", "-NoProfile", "-Command"]])
@pytest.mark.parametrize("name", ["plain", "Program Files (x86)", "O'Neil\u2019s $HOME `&;#,@{é}"])
def test_the_windows_command_runs_in_both_of_its_shells(tmp_path, path, shell, name):
    if not shutil.which(shell[0]):
        pytest.skip(f"needs {shell[0]}")
    python = tmp_path / name / "python.exe"
    python.parent.mkdir()
    python.write_text('#!/bin/sh\nprintf "%s\\n" "$@"; cat; exit 2')
    python.chmod(0o700)
    options = [f"--dir=C:\\{name}\\traces.d", f"--issue={name}"]
    command = windows_command(str(python), options)
    finished = subprocess.run([*shell, command], input=b"payload", capture_output=True)
    seen = ["-E", "-P", "-m", "traceviz", "hook", *options, "payload"]
    assert (finished.returncode, finished.stdout.decode().splitlines()) == (0, seen)

    python.unlink()
    assert subprocess.run([*shell, command], input=b"", capture_output=True).returncode == 0
    install(path, command)
    assert uninstall(path)
    assert read_settings(path) == THEIRS


def test_both_can_be_repeated_and_keep_everything_else(path):
    assert install(path, COMMAND)
    settings = read_settings(path)
    assert installed_commands(settings) == {event: [COMMAND] for event in RECORDED_EVENTS}
    assert settings["hooks"]["Stop"][:2] == THEIRS["hooks"]["Stop"]
    assert not install(path, COMMAND)
    assert uninstall(path)
    assert not uninstall(path)
    assert json.dumps(read_settings(path)) == json.dumps(THEIRS)
    assert list(path.parent.iterdir()) == [path]


def test_installing_replaces_earlier_hooks_of_ours(path):
    by_hand = {"type": "command", "command": "/opt/bin/traceviz", "args": ["hook"]}
    path.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [by_hand, LINT]}]}}))
    install(path, hook_command(None, "OLD-1"))
    install(path, COMMAND)
    groups = read_settings(path)["hooks"]["Stop"]
    assert [each["command"] for group in groups for each in group["hooks"]] == [
        *("make lint", COMMAND)
    ]


def test_uninstalling_nothing_creates_nothing():
    assert not uninstall(settings_path())
    assert not settings_path().parent.exists()


@posix_only
def test_a_link_and_a_mode_are_kept(path, tmp_path):
    real = path.rename(tmp_path / "dotfiles.json")
    real.chmod(0o640)
    path.symlink_to(real)
    install(path, COMMAND)
    assert path.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert installed_commands(read_settings(real))


@posix_only
def test_a_write_that_fails_leaves_the_file_as_it_was(path):
    finished = run_in_shell(f"ulimit -f 1; '{sys.executable}' -B -m traceviz hook --install")
    assert (finished.returncode, finished.stderr.count(b"\n")) == (1, 1)
    assert read_settings(path) == THEIRS
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "text", ["", '{"a": 1,}', '{"a": NaN}', "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}']
)
def test_settings_that_are_not_understood_are_not_touched(path, text):
    path.write_text(text)
    with pytest.raises(BadSettings):
        install(path, COMMAND)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--uninstall"], 1, "not valid JSON"),
        (["--install", "--issue", ".."], 1, "cannot be an issue id"),
        (["--install", "--uninstall"], 2, "either"),
    ],
)
def test_an_error_is_one_line(path, arguments, status, cause):
    path.write_text("{ // mine")
    finished = run("hook", *arguments)
    [line] = finished.stderr.decode().splitlines()
    assert (finished.returncode, cause in line) == (status, True)
    assert path.read_text() == "{ // mine"


def test_hooks_that_are_switched_off_get_a_warning(path):
    path.write_text('{"disableAllHooks": true}')
    assert b"disableAllHooks" in run("hook", "--install").stderr


@pytest.mark.parametrize(
    ("command", "is_ours"),
    [
        ("traceviz hook", True),
        ("'/my tools/traceviz' hook --dir ~/t --issue=7", True),
        ("python3 -m traceviz hook", True),
        (r"'C:\Program Files\python.exe' -E -P -m traceviz hook '--dir=C:\t' || exit 0", True),
        ("traceviz hook && make lint", False),
        ("traceviz hook --dir=t;make", False),
        ("traceviz hook --dir t\nmake", False),
        ("make lint; traceviz hook", False),
        ("echo traceviz hook", False),
        ("traceviz emit --issue hook", False),
        ("traceviz 'hook", False),
        ("", False),
    ],
)
def test_only_a_command_that_does_nothing_else_is_ours(command, is_ours):
    assert is_hook_command(command) is is_ours
