"""The access token that outlasts a restart, and the code that stands in for it at a launch."""

import hmac
import os
import secrets
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

from traceviz.atomic import atomic_write
from traceviz.capture.files import make_private_folder

_KEY_BYTES = 32
_LAUNCH_S = 120


def lasting_token(port: int) -> str:
    """Return this user's token for a port. It is a new one if no private key can be kept."""
    key = None
    if path := _key_path():
        with suppress(OSError):
            key = _private_key(path) or _new_key(path)
    return hmac.digest(key or secrets.token_bytes(_KEY_BYTES), b"%d" % port, "sha256").hex()[:40]


def _key_path() -> Path | None:
    for states in (os.environ.get("XDG_STATE_HOME", ""), os.path.expanduser("~/.local/state")):
        if os.path.isabs(states):
            return Path(states, "traceviz", "token.key")
    return None


def _private_key(path: Path) -> bytes | None:
    """Return the stored key, unless it is damaged or another user could have read or chosen it."""
    with suppress(FileNotFoundError):
        status = path.lstat()
        is_private = sys.platform == "win32" or (
            status.st_uid == os.getuid() and not status.st_mode & 0o077
        )
        if is_private and stat.S_ISREG(status.st_mode) and status.st_size == _KEY_BYTES:
            with path.open("rb") as file:
                return file.read() if os.path.samestat(status, os.fstat(file.fileno())) else None
    return None


def _new_key(path: Path) -> bytes | None:
    make_private_folder(path.parent)
    path.unlink(missing_ok=True)  # Or its mode would be kept, and a link followed.
    with atomic_write(path) as file:
        file.write(secrets.token_bytes(_KEY_BYTES))
    return _private_key(path)  # Some file systems ignore modes.


class LaunchCode:
    """Admits one request, soon after the start.

    The browser is given this in place of the token, since any user can read its command line.
    """

    def __init__(self) -> None:
        self.text = secrets.token_urlsafe(24)
        self._valid_until = time.monotonic() + _LAUNCH_S

    def redeem(self, offered: str) -> bool:
        """Return whether this is the code and it is still good, which it then no longer is."""
        is_it = secrets.compare_digest(offered.encode(errors="replace"), self.text.encode())
        if not is_it or time.monotonic() >= self._valid_until:
            return False
        self._valid_until = float("-inf")
        return True
