"""Where pi's sessions are looked for."""

import json

import pytest

from traceviz.agents.pi.agent import AGENT


def set_session_dir(folder, value):
    folder.mkdir(parents=True)
    (folder / "settings.json").write_text(json.dumps({"sessionDir": value}))


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_variables_and_the_setting_move_them(private_home, monkeypatch):
    assert AGENT.folders() == [private_home / ".pi/agent/sessions"]
    monkeypatch.setenv("PI_CODING_AGENT_DIR", "~/other")
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", "~/by-variable")
    set_session_dir(private_home / "other", "~/by-setting")
    names = "other/sessions", "by-variable", "by-setting"
    assert AGENT.folders() == [private_home / it for it in names]


@pytest.mark.parametrize("value", [5, None, "", "a\0b", "~/.pi/agent/sessions/inner"])
def test_a_setting_that_names_no_other_folder_adds_none(private_home, value):
    set_session_dir(private_home / ".pi/agent", value)
    assert AGENT.folders() == [private_home / ".pi/agent/sessions"]


@pytest.mark.parametrize(("value", "found"), [(".pi/kept", [".pi/kept"]), ("..", []), ("~", [])])
def test_a_project_s_setting_counts_only_inside_it(project, value, found):
    set_session_dir(project / ".pi", value)
    assert AGENT.folders()[1:] == [project / it for it in found]
