"""Folders of many Claude Code sessions, which are kept between runs."""

import shutil
import tarfile
import uuid

from tests.benchmarks.generated_transcript import write_transcript
from tests.benchmarks.harness import INPUTS
from tests.support import claude
from tests.support.places import CORPUS

REAL = CORPUS.parent / "history" / "home.tar.xz"
# With 15 sessions of each, about the size and spread of the real history.
_SIZES_MB = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 3, 6)
_ID_STARTS = b'"msg_', b'"req_', b'"toolu_'


def generated():
    def write(folder):
        for seed, megabytes in enumerate(_SIZES_MB):
            write_transcript(path := folder / f"{claude.SESSION}.jsonl", megabytes, seed)
            _write_copies(path, folder, range(15 * seed, 15 * seed + 15))
            path.unlink()

    return _kept("history-generated", write)


def real():
    def write(folder):
        with tarfile.open(REAL) as archive:
            for member in archive:
                if member.name.endswith(".jsonl"):
                    data = archive.extractfile(member).read()
                    (folder / member.name.rpartition("/")[2]).write_bytes(data)

    return _kept("history-real", write)


def tenfold(home):
    def write(folder):
        for path in files_in(home):
            _write_copies(path, folder, range(10))

    return _kept(f"{home.name}-tenfold", write)


def short_sessions(count):
    def write(folder):
        reply = claude.assistant({"type": "text", "text": "Done."}, stop="end_turn")
        claude.write(path := folder / f"{claude.SESSION}.jsonl", [claude.user("Hello"), reply])
        _write_copies(path, folder, range(count))
        path.unlink()

    return _kept(f"history-{count}", write)


def files_in(home):
    return sorted(home.glob(".claude/projects/*/*.jsonl"))


def _kept(name, write):
    """Return a home folder with the sessions that `write` puts in a project's folder."""
    home, draft = INPUTS / name, INPUTS / "history-draft"
    if not home.exists():
        shutil.rmtree(draft, ignore_errors=True)
        (folder := draft / ".claude" / "projects" / "-work").mkdir(parents=True)
        write(folder)
        draft.rename(home)
    return home


def _write_copies(path, folder, numbers):
    """Each has its own ids, so that it counts as another session with other requests."""
    data = path.read_bytes()
    for number in numbers:
        session = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{path.stem} {number}"))
        copy = data.replace(path.stem.encode(), session.encode())
        for start in _ID_STARTS:
            copy = copy.replace(start, b"%b%03d" % (start, number))
        (folder / f"{session}.jsonl").write_bytes(copy)
