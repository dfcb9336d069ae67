"""The requests that several runs share, since a fork begins with a copy of its parent's history.

A run keeps 16 bytes for each request: a fingerprint, and its tokens.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b

from msgspec import Struct

from traceviz.digests.session_parts import is_unique
from traceviz.model.requests import Request
from traceviz.model.times import epoch_ms

_MAX_TOKENS = 2**64 - 1


def fingerprint(request: Request) -> int:
    """Return a number that the request has in every file, or 0 if it has no id.

    Unrelated sessions can use one short id, so with such an id the time and tokens count too.
    """
    if request.id is None:
        return 0
    usage = request.usage
    more = () if is_unique(request.id) else (epoch_ms(request.time), usage.input, usage.output)
    return int.from_bytes(blake2b(ascii((request.id, *more)).encode(), digest_size=8).digest())


class PackedRequests(Struct, frozen=True, array_like=True, gc=False):
    """A run's requests, from the first that has an id."""

    data: bytes
    # What else two runs must agree in, if they begin with one request and its id is short.
    opening: str | None

    @property
    def fingerprints(self) -> Sequence[int]:
        return memoryview(self.data).cast("Q")[::2]

    def tokens(self) -> Counter[int]:
        """Return the tokens by fingerprint."""
        tokens: Counter[int] = Counter()
        for key, count in zip(
            self.fingerprints, memoryview(self.data).cast("Q")[1::2], strict=True
        ):
            tokens[key] += count if key else 0
        return tokens


class RequestLog:
    """Packs a run's requests as they come, and as their counts are corrected."""

    def __init__(self) -> None:
        self._numbers = array("Q")
        self._first: Request | None = None

    def note(self, requests: Iterable[Request]) -> None:
        for request in sorted(requests, key=lambda it: it.number):
            if request.id is not None:
                self._first = self._first or request
                place = 2 * (request.number - self._first.number)
                self._numbers.extend([0] * (place + 2 - len(self._numbers)))
                self._numbers[place] = fingerprint(request)
                self._numbers[place + 1] = max(0, min(request.usage.total, _MAX_TOKENS))

    def packed(self, opening: str) -> PackedRequests | None:
        if self._first is None:
            return None
        return PackedRequests(
            self._numbers.tobytes(), None if is_unique(self._first.id) else opening
        )


class SharedHistory:
    """Finds the tokens that more than one run counts.

    Only related runs are unpacked: one names the other as its parent, or holds its first request.
    """

    def __init__(self) -> None:
        # The runs that share history with another, and the tokens that their sum has too many.
        self.related: set[str] = set()
        self.surplus_tokens = 0
        self._firsts: set[int] = set()
        # For each run: its requests, and which of them are some run's first.
        self._held: dict[str, tuple[PackedRequests, set[int]]] = {}
        self._counted: list[PackedRequests] = []

    def update(self, runs: Mapping[str, PackedRequests], parents: Mapping[str, str]) -> None:
        """Take every listed run's requests, and each fork's parent, by id."""
        beginning_with = defaultdict(list)
        for run_id, requests in runs.items():
            beginning_with[requests.fingerprints[0]].append(run_id)
        self._find_firsts(runs, set(beginning_with))
        self.related = {it for pair in parents.items() for it in pair if it in runs}
        for run_ids in beginning_with.values():
            openings = Counter(runs[it].opening for it in run_ids)
            self.related.update(it for it in run_ids if openings[runs[it].opening] > 1)
        for run_id, (requests, firsts) in self._held.items():
            for first in firsts - {requests.fingerprints[0]}:
                self.related.update([run_id, *beginning_with[first]])
        if (related := [runs[it] for it in sorted(self.related)]) != self._counted:
            self._counted, self.surplus_tokens = related, _surplus(related)

    def _find_firsts(self, runs: Mapping[str, PackedRequests], firsts: set[int]) -> None:
        new, self._firsts = firsts - self._firsts, firsts
        known, self._held = self._held, {}
        for run_id, requests in runs.items():
            was, held = known.get(run_id, (None, set()))
            if was is not requests:
                held = firsts.intersection(requests.fingerprints)
            elif new:
                held |= new.intersection(requests.fingerprints)
            self._held[run_id] = requests, held & firsts


def _surplus(runs: list[PackedRequests]) -> int:
    highest: Counter[int] = Counter()
    total = 0
    for run in runs:
        for key, tokens in run.tokens().items():
            total += tokens
            highest[key] = max(highest[key], tokens)
    return total - highest.total()
