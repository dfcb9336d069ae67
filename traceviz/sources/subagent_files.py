"""Finding the files of a session's subagents, and noticing when they grow."""

import os
from pathlib import Path

from traceviz.agents.agent import Agent, Head
from traceviz.errors import SourceError
from traceviz.sources.detect_format import detect
from traceviz.sources.signature import Replaced, Signature, signature_of
from traceviz.sources.tail import tail_of


class SubagentFile:
    """One subagent's file. Numbers begin at 1, in the order that the files were found."""

    def __init__(self, number: int, path: str, head: Head, signature: Signature) -> None:
        self.number = number
        self.path = path
        self.name = os.path.basename(path)
        self.head = head
        # As it was at the last scan.
        self.signature = signature
        self.tail = tail_of(os.path.join(os.path.realpath(os.path.dirname(path)), self.name))
        # The call that started it, where the agent keeps that beside the file.
        self.call_id: str | None = None
        self.has_unread_bytes = True
        self.error: str | None = None

    @property
    def size(self) -> int:
        return max(self.tail.size, self.signature.size)

    def read_next(self) -> bytes:
        """Return the next piece. A file that cannot be read has none, and gets an `error`."""
        try:
            data = self.tail.read_next()
        except (OSError, SourceError) as error:
            self.error, self.has_unread_bytes = str(error), False
            return b""
        self.error = self.tail.damage
        self.has_unread_bytes = self.tail.position < self.tail.size
        return data


class SubagentFiles(list[SubagentFile]):
    """The subagents' files of the session at `path`. A trace or piped input has none."""

    def __init__(self, path: Path | None) -> None:
        self._path = path and path.absolute()
        # Of the session's own file, once a scan has shown that it is a transcript.
        self.session_head: Head | None = None
        # What other files said of the session at the last scan.
        self.outside_facts: dict[str, str] = {}

    def scan(self, session_ids: set[str]) -> None:
        """Find new files and new bytes. Raises `Replaced` if bytes that were read are gone."""
        signature = self._path and signature_of(self._path, follow_symlinks=True)
        detected = signature and detect(str(self._path), signature)
        if not (self._path and detected and detected.is_transcript):
            return
        self.session_head = detected.head
        self.outside_facts = detected.outside_facts(str(self._path))
        found = _find(detected.agent, self._path, {detected.head.id, *session_ids} - {""})
        for file in self:
            was, now = file.signature, found.pop(file.head.id, None)
            if not now or now[2].inode != was.inode or now[2].size < was.size:
                raise Replaced
            if now[2] != was:
                file.signature, file.has_unread_bytes = now[2], True
        for path, head, signature in sorted(found.values(), key=_start_order):
            self.append(SubagentFile(len(self) + 1, path, head, signature))
        for file in self:
            if not file.tail.position:
                file.call_id = detected.agent.call_of_subagent(file.path)


_Found = tuple[str, Head, Signature]


def _find(agent: Agent, session: Path, ids: set[str]) -> dict[str, _Found]:
    """Return the subagents' files by their ids."""
    signatures: dict[str, Signature] = {}

    def head_of(path: str) -> Head | None:
        if (signature := signature_of(path, follow_symlinks=False)) is None:
            return None
        signatures[path], detected = signature, detect(path, signature)
        return detected.head if detected and detected.agent is agent else None

    found: dict[str, _Found] = {}
    for path, head in agent.subagent_files(session, ids, head_of).items():
        while head.id in found:  # Two workflows can each have a subagent of one name.
            head = head._replace(id=f"{head.id}+")
        found[head.id] = path, head, signatures[path]
    return found


def _start_order(file: _Found) -> tuple[float, str]:
    path, head, _ = file
    return head.time.timestamp() if head.time else 0, path
