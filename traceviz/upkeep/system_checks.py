"""Checks the machine for `doctor`: the trace folder, the agents' folders and the port."""

import errno
import json
import os
import socket
import stat
import sys
import tempfile
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from traceviz.agents.agent import Agent
from traceviz.quantities import BadQuantity
from traceviz.sources.discovery import runs_in
from traceviz.sources.stores import listing_of
from traceviz.text import plural
from traceviz.upkeep.checks import Check, Result, absent, check, parse_count

_LOOPBACK = "127.0.0.1"
_PATIENCE_S = 10
_ANSWER_BYTES = 1024


def folder_checks(folder: Path, unused: Result | None) -> list[Check]:
    """Check the trace folder. If it is not in use, `unused` is each check's result."""
    return [
        check("writable", "a write succeeds", unused or _writable(folder)),
        check("private", "no access for other users", unused or _private(folder)),
    ]


def _writable(folder: Path) -> Result:
    # Permission bits say nothing of a full disk, a quota or a read-only mount.
    try:
        with tempfile.TemporaryFile(dir=folder, prefix=".doctor-", buffering=0) as probe:
            probe.write(b"\n")
            os.fsync(probe.fileno())
    except OSError as error:
        if not os.path.lexists(folder):
            advice = "Record a run, or name the folder that holds your traces."
            return Result("critical", "the folder does not exist", advice)
        advice = "Name a folder that this user can write to, on a disk with room."
        return Result("critical", f"a write failed: {error.strerror}", advice)
    return Result("ok", "a temporary file was written")


def _private(folder: Path) -> Result:
    if sys.platform == "win32":
        return Result("skipped", "access lists are not examined on Windows")
    try:
        status = folder.stat()
    except OSError as error:
        return Result("warn", f"not measured: {error.strerror}")
    if not stat.S_ISDIR(status.st_mode):
        return Result("warn", "not measured: it is not a folder")
    mode, advice = stat.S_IMODE(status.st_mode), "Run `chmod 700` on the folder."
    if mode & stat.S_IWOTH:
        return Result("critical", f"mode {mode:03o}: every user can write to it", advice)
    if mode & (stat.S_IRWXG | stat.S_IRWXO):
        return Result("warn", f"mode {mode:03o}: other users have access", advice)
    return Result("ok", f"mode {mode:03o}")


def parse_port(text: str) -> int:
    if (port := parse_count(text)) > 65_535:
        raise BadQuantity(f"{port} is not a port; the highest is 65535")
    return port


def check_port(port: int) -> Result:
    """Check that `serve` could have its port. Only that port on loopback is ever asked."""
    advice = "Give `serve` and `doctor` another --port."
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            return Result("warn", f"cannot listen on {port}: {error.strerror}", advice)
        if not _is_healthy(port):
            return Result("warn", f"{port} is taken, and does not answer as traceviz", advice)
        return Result("ok", f"{port} is taken, and /health answers ok")
    return Result("ok", f"{port} is free")


def _is_healthy(port: int) -> bool:
    # Unlike urllib, this uses no proxy and follows no redirect.
    try:
        with closing(HTTPConnection(_LOOPBACK, port, timeout=_PATIENCE_S)) as connection:
            connection.request("GET", "/health")
            answer = connection.getresponse()
            body = json.loads(answer.read(_ANSWER_BYTES))
    except (OSError, HTTPException, ValueError, RecursionError):
        return False
    return answer.status == 200 and isinstance(body, dict) and body.get("status") == "ok"


def check_transcripts(agent: Agent, *, required: bool) -> Result:
    folders = agent.folders()
    try:
        for folder in folders:
            with suppress(FileNotFoundError, NotADirectoryError):
                os.scandir(folder).close()  # One that cannot be listed must not pass for empty.
        runs = runs_in(folders).values()
    except OSError as error:
        return Result("warn", f"cannot read {error.filename}: {error.strerror}")
    for listing in (listing_of(run.path) for run in runs if run.signature is None):
        if listing and listing.error:
            return Result("warn", listing.error)
    if count := sum(run.detected is not None and run.detected.agent is agent for run in runs):
        places = " and ".join(str(folder) for folder in folders if os.path.exists(folder))
        return Result("ok", f"{plural(count, 'transcript')} in {places}", value=count)
    way = f"set {agent.home_variable}" if agent.home_variable else "name it to `traceviz serve`"
    advice = f"If the agent's folder is elsewhere, {way}."
    return absent(f"none in {folders[0]}" if folders else "none found", advice, required=required)
