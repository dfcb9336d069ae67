"""The services in the manual start a server that logs to stderr and stops cleanly."""

import configparser
import plistlib
import shlex

import pytest

from tests.support.places import ROOT
from tests.support.processes import eventually
from tests.upkeep.support import trace

EXAMPLES = ROOT / "docs" / "examples"


def systemd_command(home):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string((EXAMPLES / "traceviz.service").read_text("utf-8"))
    return [word.replace("%h", home) for word in shlex.split(unit["Service"]["ExecStart"])]


def launchd_command(home):
    words = plistlib.loads((EXAMPLES / "local.traceviz.plist").read_bytes())["ProgramArguments"]
    return [word.replace("/Users/you", home) for word in words]


@pytest.mark.parametrize("command_in", [systemd_command, launchd_command])
def test_the_service_runs(command_in, private_home, start_server):
    path = trace(private_home / ".traceviz/issues", "A")
    path.write_bytes(path.read_bytes() + b"{oops\n")
    program, *arguments = command_in(str(private_home))
    assert program.endswith("/traceviz")
    arguments[arguments.index("--port") + 1] = "0"
    server = start_server(*arguments, port=None)
    assert server.get("/api/v1/tickets/A/exists").json() == {"exists": True}
    eventually(lambda: "skipped" in server.stderr)
    server.process.terminate()
    assert server.process.stdout.read() == b""
    assert server.process.wait() == 0
