"""What Windows lacks is needed by no module. This stands in for a run there, and proves less."""

import subprocess
import sys

from tests.support.places import SAMPLES

# Other packages make their own choice by platform, so they are loaded first, as they are.
AS_ON_WINDOWS = """
import importlib, os, pkgutil, select, signal, socket, sys, time

def import_everything():
    package = importlib.import_module("traceviz")
    for module in pkgutil.walk_packages(package.__path__, "traceviz."):
        importlib.import_module(module.name)

import_everything()
for name in [name for name in sys.modules if name.partition(".")[0] == "traceviz"]:
    del sys.modules[name]
for name in "fcntl termios tty pty pwd grp resource syslog readline curses posix".split():
    sys.modules[name] = None
missing = {
    os: "fork register_at_fork killpg setsid setpgid getpgid getuid geteuid getgid chown fchmod "
    "pread pwrite readv writev fdatasync posix_fadvise statvfs uname nice mkfifo sysconf lockf "
    "set_blocking get_blocking sched_getaffinity getloadavg WNOHANG O_NOFOLLOW O_NONBLOCK "
    "O_DIRECTORY O_CLOEXEC O_SYNC O_NOCTTY O_TMPFILE O_PATH",
    signal: "SIGKILL SIGHUP SIGQUIT SIGPIPE SIGALRM SIGCHLD SIGUSR1 SIGUSR2 SIGWINCH SIGSTOP "
    "SIGCONT SIGXFSZ alarm setitimer pthread_sigmask",
    select: "poll epoll",
    socket: "AF_UNIX SO_REUSEPORT",
    time: "tzset clock_gettime",
}
for module, names in missing.items():
    for name in names.split():
        vars(module).pop(name, None)
os.supports_dir_fd = os.supports_fd = set()
sys.platform = "win32"
import_everything()
assert importlib.import_module("traceviz").read_trace(sys.argv[1]).events
"""


def test_every_module_imports_and_a_trace_is_read():
    command = [sys.executable, "-c", AS_ON_WINDOWS, SAMPLES / "SHOP-207" / "trace.jsonl"]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert finished.returncode == 0, finished.stderr
