"""`view` and `serve` as commands."""

import gzip
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import pytest
from websockets.sync.client import connect

from tests.support import claude, codex
from tests.support.lines import append, done, prompt
from tests.support.places import SAMPLES
from tests.support.processes import eventually, run
from traceviz.cli import serving


def test_a_file_alone_is_viewed_and_followed(tmp_path, start_server):
    path = append(tmp_path / "run.jsonl", [prompt()], issue="ENG/1 é")
    server = start_server(path)
    assert server.link == f"http://127.0.0.1:{server.port}/#/trace/ENG%2F1%20%C3%A9"
    assert "<title>traceviz" in server.get("/").text
    append(path, [done()])
    assert server.get("/api/v1/tickets/ENG%2F1%20%C3%A9/stats").json()["status"] == "completed"


def test_a_compressed_file_is_viewed(tmp_path, start_server):
    data = (SAMPLES / "SHOP-207" / "trace.jsonl").read_bytes()
    (tmp_path / "t.gz").write_bytes(gzip.compress(data))
    events = start_server(tmp_path / "t.gz").get("/api/v1/tickets/SHOP-207/events").json()["events"]
    assert events[-2]["text"].startswith("Shipping is now free")


def test_the_default_port_gives_way_but_a_chosen_one_does_not(start_server):
    with socket.socket() as taken:
        with suppress(OSError):  # If another program holds the port, it is just as taken.
            taken.bind(("127.0.0.1", serving.DEFAULT_PORT))
            taken.listen()
        server = start_server("serve", SAMPLES, port=None)
    assert serving.DEFAULT_PORT < server.port < serving.DEFAULT_PORT + 100
    finished = run("serve", SAMPLES, "--no-open", "--port", server.port)
    assert (finished.returncode, len(finished.stderr.splitlines())) == (1, 1)
    assert b"is in use" in finished.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly_even_with_a_client(start_server, number):
    server = start_server("serve", SAMPLES)
    with connect(server.socket_url, proxy=None) as client:
        client.recv()
        server.process.send_signal(number)
        assert (server.process.wait(20), server.stderr) == (0, "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_straight_after_the_link_ends_it_cleanly(start_server, number):
    server = start_server(SAMPLES / "SHOP-207")
    server.process.send_signal(number)
    assert (server.process.wait(20), server.stderr) == (0, "")


def test_the_link_does_not_wait_for_the_server_s_code():
    code = "import sys, traceviz.cli.view; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"uvicorn", "jinja2", "markdown_it", "traceviz.live.library"}.isdisjoint(loaded)


def test_the_server_starts_without_the_rules():
    code = "import sys, traceviz.web.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"traceviz.analysis.rules", "rich"}.isdisjoint(loaded)


def test_the_browser_is_opened_at_the_link(tmp_path, start_server):
    browser = tmp_path / "browser"
    browser.write_text(
        f"#!{sys.executable}\nimport sys\nopen(sys.argv[0] + '.url', 'w').write(sys.argv[1])"
    )
    browser.chmod(0o700)
    env = os.environ | {"BROWSER": str(browser)}
    server = start_server(SAMPLES / "SHOP-207", open_browser=True, env=env)
    opened = tmp_path / "browser.url"
    assert eventually(lambda: opened.exists() and opened.read_text()) == server.link


@pytest.mark.parametrize(
    ("address", "needed"),
    [("127.0.0.1", False), ("::1", False), ("0.0.0.0", True), ("192.0.2.7", True)],
)
def test_an_address_beyond_loopback_needs_a_token(address, needed):
    options = serving.ServerOptions(address, 0, True, False, (), None)
    token, _ = serving.access_for(address, 4040, options)
    assert (token is not None) == needed


@pytest.fixture
def own_runs(private_home):
    """One run in each place, the Codex one the newest."""
    paths = [
        append(private_home / ".traceviz/issues/A/trace.jsonl", [prompt("Ours")], "A"),
        append(private_home / ".lorenz/issues/A/trace.jsonl", [prompt("Lorenz's")], "A"),
        claude.write(
            private_home / f".claude/projects/-x/{claude.SESSION}.jsonl", [claude.user("Claude's")]
        ),
        codex.write(
            private_home / ".codex/sessions/2026/03/02/rollout-x.jsonl",
            [codex.meta(), codex.message("user", "Codex's")],
        ),
    ]
    for number, path in enumerate(paths):
        os.utime(path, (0, 1_000_000 + number))


def test_with_no_folder_it_shows_all_the_user_s_runs_behind_a_token(own_runs, start_server):
    server = start_server("serve")
    assert server.get("/api/v1/tickets").status_code == 401
    server.get(server.link)
    tickets = server.get("/api/v1/tickets").json()["tickets"]
    assert [(each["issueId"], each["title"], each.get("project")) for each in tickets] == [
        (codex.THREAD, "Codex's", "/work/shop"),
        (claude.SESSION, "Claude's", "/work/shop"),
        ("A+", "Lorenz's", None),
        ("A", "Ours", None),
    ]


def test_the_last_run(own_runs, start_server):
    server = start_server("view", "--last")
    assert server.link.endswith(f"#/trace/{codex.THREAD}")
    assert server.get("/").status_code == 401


def test_the_last_run_where_there_is_none():
    finished = run("view", "--last", "--no-open")
    assert (finished.returncode, len(finished.stderr.splitlines())) == (1, 1)
    assert b"no run was found in" in finished.stderr
