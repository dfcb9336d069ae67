"""The real command, in a process of its own."""

import json
import signal
import subprocess
import tempfile
import time
from urllib.parse import urlsplit

import httpx2

from tests.support.places import TRACEVIZ

PATIENCE_S = 20

# A shell's background job and `nohup` ignore these, and so would every process that a test starts.
for _name in ("SIGINT", "SIGHUP", "SIGQUIT"):
    if (_number := getattr(signal, _name, None)) and signal.getsignal(_number) == signal.SIG_IGN:
        signal.signal(_number, lambda *_: None)


def run(*arguments, **options):
    command = [*TRACEVIZ, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, timeout=60, **options)


def run_json(*arguments, **options):
    finished = run(*arguments, "--json", **options)
    assert finished.returncode == 0, finished.stderr
    return [json.loads(line) for line in finished.stdout.splitlines()]


def eventually(check):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := check()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


class Server:
    """`traceviz ARGUMENTS`, listening on a free loopback port unless one is given."""

    def __init__(self, *arguments, port=0, open_browser=False, command=None, **options):
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        ports = [] if port is None else ["--port", str(port)]
        command = [*(command or TRACEVIZ), *map(str, arguments), *ports]
        command += [] if open_browser else ["--no-open"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=self._stderr, **options
        )
        self.link = self.process.stdout.readline().decode().strip()
        assert self.link, self.stderr
        self.port = urlsplit(self.link).port
        self.url = f"http://{urlsplit(self.link).netloc}"
        self.socket_url = f"ws://{urlsplit(self.link).netloc}/ws"
        # The server has no TLS, and loading certificates takes longer than most requests.
        self._client = httpx2.Client(
            base_url=self.url, trust_env=False, timeout=PATIENCE_S, verify=False
        )

    @property
    def stderr(self):
        self._stderr.seek(0)
        return self._stderr.read().decode()

    def request(self, method, path, **options):
        return self._client.request(method, path, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def stop(self):
        self._client.close()
        self.process.terminate()
        self.process.wait(PATIENCE_S)
        self.process.stdout.close()
