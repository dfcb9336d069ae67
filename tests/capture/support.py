import json
import subprocess
import sys
import textwrap


def note(message, **fields):
    return {"type": "stderr", "message": message, **fields}


def stored(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def messages(path):
    return [line["message"] for line in stored(path)]


def start(program, *arguments):
    """A Python process with `emitter` ready, writing to the folder in its first argument."""
    prelude = (
        "import os, sys\nfrom traceviz import TraceEmitter, TracevizError\n"
        "emitter = TraceEmitter(sys.argv[1])\n"
        "def say(message, issue='A'):\n"
        "    emitter.emit(issue, issue, {'type': 'stderr', 'message': message})\n"
    )
    command = [sys.executable, "-c", prelude + textwrap.dedent(program), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process):
    stdout, stderr = process.communicate(timeout=60)
    assert process.returncode == 0, stderr
    return stdout, stderr
