import os
import sys
import time

import httpx2
import pytest

from tests.support.processes import eventually
from traceviz.web.tokens import LaunchCode, lasting_token

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs file modes and scripts")


@pytest.fixture
def key(private_home):
    return private_home / ".local/state/traceviz/token.key"


def test_a_token_lasts_for_its_port_until_the_key_is_deleted(key):
    token = lasting_token(4040)
    assert lasting_token(4040) == token != lasting_token(4041)
    key.unlink()
    assert lasting_token(4040) != token


@posix_only
@pytest.mark.parametrize("fault", ["readable", "empty", "link"])
def test_a_key_that_cannot_be_trusted_is_replaced(key, tmp_path, fault):
    token, elsewhere = lasting_token(4040), tmp_path / "elsewhere"
    before = key.read_bytes()
    if fault == "readable":
        key.chmod(0o644)
    elif fault == "empty":
        key.write_bytes(b"")
    else:
        key.symlink_to(key.rename(elsewhere))
    assert token != lasting_token(4040) == lasting_token(4040)
    assert [it.lstat().st_mode & 0o777 for it in (key, key.parent)] == [0o600, 0o700]
    assert fault != "link" or elsewhere.read_bytes() == before


def test_a_home_that_cannot_be_written_still_serves(private_home, start_server):
    (private_home / ".local").mkdir()
    (private_home / ".local/state").write_text("a file, where the folder would be")
    server = start_server("serve")
    assert server.get("/").status_code == 401
    assert server.get(server.link).is_success
    assert server.stderr == ""


def test_the_token_is_in_no_refusal_or_log(start_server):
    server = start_server("serve")
    token = server.link.partition("=")[2]
    answers = [server.get(path) for path in ("/", "/health", "/health?token=", "/?token=wrong")]
    answers.append(server.get(server.link, headers={"Host": "other.example"}))
    assert [it.status_code for it in answers] == [401, 200, 200, 401, 400]
    assert not any(token in f"{it.headers.raw}{it.text}" for it in answers)
    server.stop()
    assert token not in server.stderr


@posix_only
def test_the_browser_s_command_line_has_a_code_that_works_once(tmp_path, start_server):
    browser, opened = tmp_path / "browser", tmp_path / "browser.url"
    script = "import sys\nopen(sys.argv[0] + '.url', 'w').write(sys.argv[1])"
    browser.write_text(f"#!{sys.executable}\n{script}")
    browser.chmod(0o700)
    server = start_server("serve", open_browser=True, env=os.environ | {"BROWSER": str(browser)})
    link = eventually(lambda: opened.exists() and opened.read_text())
    assert server.link.partition("=")[2] not in link
    assert server.get(link).is_success
    assert server.get("/api/v1/tickets").is_success
    assert httpx2.get(link, trust_env=False).status_code == 401


def test_a_launch_code_expires(monkeypatch):
    code, later = LaunchCode(), time.monotonic() + 121
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert not code.redeem(code.text)
