"""Folders that stop taking writes, for the processes that are started through their `launcher`."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

_NO_OVERRIDE = "-dac_override,-dac_read_search"


class FullDisk:
    """A small file system in a namespace of its own, which needs no privilege."""

    cause = "no space left on device"

    def __init__(self, folder, holder):
        self.folder = folder
        self.launcher = ["nsenter", f"--target={holder}", "-U", "-m", "--preserve-credentials"]
        # The same folder, as the test reaches it from outside the namespace.
        self.view = Path(f"/proc/{holder}/root{folder}")

    def fail(self):
        """The rest of each file's last page stays free, so a long write is cut short."""
        with (self.view / "filler").open("ab", buffering=0) as filler, suppress(OSError):
            while True:
                filler.write(bytes(1 << 20))

    def mend(self):
        (self.view / "filler").unlink()


class ReadOnlyFolder:
    """Root may write anywhere, so its processes are launched without that privilege."""

    cause = "permission denied"

    def __init__(self, folder):
        self.folder = self.view = folder
        dropped = f"--bounding-set={_NO_OVERRIDE}", f"--inh-caps={_NO_OVERRIDE}"
        self.launcher = ["setpriv", *dropped] if os.geteuid() == 0 else []

    def fail(self):
        self._set_mode(0o500)

    def mend(self):
        self._set_mode(0o700)

    def _set_mode(self, mode):
        for path in [self.folder, *self.folder.rglob("*")]:
            with suppress(FileNotFoundError):  # A server's draft, since renamed.
                path.chmod(mode)


@contextmanager
def full_disk(folder):
    _need(["unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "tmpfs", folder])
    script = 'mount -t tmpfs -o size=4m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        disk = FullDisk(folder, holder.pid)
        _need([*disk.launcher, "true"])
        yield disk


@contextmanager
def read_only_folder(folder):
    disk = ReadOnlyFolder(folder)
    _need([*disk.launcher, "true"])
    try:
        yield disk
    finally:
        disk.mend()


def _need(command):
    if not shutil.which(command[0]) or subprocess.run(command, capture_output=True).returncode:
        pytest.skip(f"`{command[0]}` does not work here")
