"""Net diffs, and git's own verdict on their patches."""

import subprocess
import tempfile
from pathlib import Path

from traceviz.analysis.net_diff.compose import NetDiffs
from traceviz.analysis.net_diff.git_patch import patch_of
from traceviz.run import Run


def net_diff(path, turn=None):
    run = Run.open(path)
    return NetDiffs(run.timeline, run.bodies).of(turn)


def patch_text(net):
    return "".join(patch_of(file) for file in net.files if file.complete)


def applied(patch, originals):
    """Return the files, by path, that `git apply` makes of the originals. Each hunk must fit at
    the very line that it names."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, text in originals.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
        command = ["git", "apply", "--verbose", "--allow-empty", "--whitespace=nowarn"]
        done = subprocess.run(command, cwd=folder, input=patch.encode(), capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        assert b"(offset " not in done.stderr, done.stderr.decode()
        files = (path for path in folder.rglob("*") if path.is_file())
        return {str(path.relative_to(folder)): path.read_bytes().decode() for path in files}
