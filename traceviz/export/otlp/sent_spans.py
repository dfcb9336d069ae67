"""What was forwarded of one trace. A span cannot be amended, so none is sent twice.

It is small, and outlives the trace's events.
"""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from traceviz.export.otlp.span_tree import Node, span_id
from traceviz.model.requests import Usage
from traceviz.model.updates import Status


@dataclass(slots=True)
class _SentTurn:
    end_ns: int
    status: Status | None
    usage: Usage | None
    continuations: int = 0


@dataclass(slots=True)
class SentSpans:
    # By session. The span that its turns hang from.
    roots: dict[str | None, Node] = field(default_factory=dict)
    _ids: dict[tuple[str | None, str], "array[int]"] = field(default_factory=dict)
    _turns: dict[int, _SentTurn] = field(default_factory=dict)

    def news(self, group: tuple[str | None, str], nodes: Iterable[Node]) -> list[Node]:
        """The nodes to send, which now count as sent. What is running waits, with all under it."""
        ids = self._ids.setdefault(group, array("Q"))
        known, waiting, new = set(ids), set[int](), []
        for node in nodes:
            if node.id in known:
                new += self._continuation(node) if node.role == "turn" else []
            elif node.status == "running" or node.parent_id in waiting:
                waiting.add(node.id)
            else:
                ids.append(node.id)
                new.append(node)
                if node.role == "turn":
                    self._turns[node.id] = _SentTurn(node.extent.end_ns, node.status, node.usage)
        return new

    def _continuation(self, turn: Node) -> list[Node]:
        """A turn can go on after it was sent. A span under it has the later tokens and outcome."""
        sent, usage = self._turns[turn.id], turn.usage
        if usage and sent.usage:
            usage = usage - sent.usage if usage.total > sent.usage.total else None
        if turn.status == "running" or (usage is None and turn.status == sent.status):
            return []
        start_ns = sent.end_ns
        sent.end_ns, sent.status = max(start_ns, turn.extent.end_ns), turn.status
        sent.usage = turn.usage if usage else sent.usage
        sent.continuations += 1
        later = replace(
            turn,
            role="continuation",
            id=span_id(turn.id, "continuation", sent.continuations),
            parent_id=turn.id,
            extent=turn.extent._replace(start_ns=start_ns, end_ns=sent.end_ns),
            usage=usage,
        )
        return [later]
