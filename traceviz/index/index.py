"""`Index`: runs' blocks, from the store where that is current, and otherwise from their files."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec

from traceviz.index.heads import scan_with_heads
from traceviz.index.records import DIGEST, Reading, Stamp
from traceviz.index.store import Store
from traceviz.index.workload import batches, weight, worker_count
from traceviz.sources.discovery import RunFile
from traceviz.sources.signature import on_disk

Progress = Callable[[float], None]
# By path, and then by name.
Blocks = dict[str, dict[str, bytes]]

_PARTS_AT_ONCE = 32


class _Expiry(msgspec.Struct, gc=False):
    valid_until_ms: int | None


_decode_expiry = msgspec.msgpack.Decoder(_Expiry).decode


class Index:
    """Answers for runs as they were scanned. What cannot be stored is held in memory."""

    def __init__(self) -> None:
        self.store = Store()
        self._unsaved: Blocks = {}

    def scan(self, find_runs: Callable[[], dict[str, RunFile]]) -> list[RunFile]:
        """Find runs without opening the files that are known, and forget those that are gone."""
        files = scan_with_heads(self.store, find_runs)
        self.store.forget_gone({file.path for file in files})
        return files

    def stored(self, files: Sequence[RunFile], names: Sequence[str]) -> Blocks:
        """Return the digest and the named blocks of the runs for which all are up to date."""
        stamps = [Stamp.of(file) for file in files if os.access(on_disk(file.path), os.R_OK)]
        by_name = {name: self.store.blocks(name, stamps) for name in (DIGEST, *names)}
        now_ms = time.time() * 1000
        return {
            path: {name: blocks[path] for name, blocks in by_name.items()}
            for path, digest in by_name[DIGEST].items()
            if all(path in blocks for blocks in by_name.values())
            and now_ms < (_decode_expiry(digest).valid_until_ms or float("inf"))
        }

    def refresh(self, files: Sequence[RunFile], names: Sequence[str], progress: Progress) -> Blocks:
        """Return the same for every run that is still there, reading those that have changed."""
        found = self.stored(files, names)
        behind = [file for file in files if file.path not in found]
        for stamp, blocks, _ in self._read(behind, progress):
            if blocks:
                found[stamp.path] = {name: blocks[name] for name in (DIGEST, *names)}
        return found

    def each(self, name: str, files: Sequence[RunFile]) -> Iterator[bytes | None]:
        """Yield each run's block, holding few at once. None is for a run that can give none."""
        # It gets filled if the store has lost a block, or another process has replaced it.
        reread: dict[str, bytes | None] = {}
        for start in range(0, len(files), _PARTS_AT_ONCE):
            some = files[start : start + _PARTS_AT_ONCE]
            found = self._held(name, some)
            if any(file.path not in found and file.path not in reread for file in some):
                lost = [it for it in files[start:] if not self._held(name, [it])]
                lost += [it for it in some if it.path not in found and it not in lost]
                reread |= {it.stamp.path: it.blocks.get(name) for it in self._read(lost)}
            yield from (found.get(file.path, reread.get(file.path)) for file in some)

    def _held(self, name: str, files: Sequence[RunFile]) -> dict[str, bytes]:
        unsaved = {it.path: own for it in files if name in (own := self._unsaved.get(it.path, {}))}
        stored = self.store.blocks(name, [Stamp.of(it) for it in files if it.path not in unsaved])
        return stored | {path: blocks[name] for path, blocks in unsaved.items()}

    def _read(self, files: list[RunFile], progress: Progress = lambda _: None) -> Iterator[Reading]:
        weights = {file.path: weight(file) for file in files}
        total, done = sum(weights.values()), 0
        # The largest go first, so that the workers end together.
        for readings in _readings_of(sorted(files, key=weight, reverse=True)):
            is_saved = self.store.save([it for it in readings if it.is_lasting])
            for reading in readings:
                if not (is_saved and reading.is_lasting):
                    self._unsaved[reading.stamp.path] = reading.blocks
                done += weights[reading.stamp.path]
                yield reading
            progress(done / total)


def _readings_of(files: list[RunFile]) -> Iterable[list[Reading]]:
    """Read the runs, here or on all cores. With none to read, no parser is imported."""
    if not files:
        return ()
    if worker_count(files):
        from traceviz.index.pool import Pool

        return Pool(files)
    from traceviz.index.reading import read_run

    return (list(map(read_run, batch)) for batch in batches(files))
