"""One quick pass that says which rules could match, so that most text meets no pattern.

Text and keywords are compared without case, spaces, quotes or backslashes. That makes
`token=` stand for `TOKEN =` and `["token"] =` as well, and it lets a keyword be seen in a
JSON-encoded line just as in the string that the line holds.
"""

from collections.abc import Sequence

from ahocorasick_rs import BytesAhoCorasick, Implementation

from traceviz.redaction.rule import Rule

_LOWER_CASE = bytes(range(256)).lower()
_IGNORED = b" \t\"'\\]"
# The search returns every occurrence, so long text is searched in slices to bound that list.
_SLICE_BYTES = 1 << 16


class KeywordIndex:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._owners = [number for number, rule in enumerate(rules) for _ in rule.keywords]
        words = [_squeeze(word.encode()) for rule in rules for word in rule.keywords]
        self._longest = max(map(len, words))
        automaton = BytesAhoCorasick(words, implementation=Implementation.DFA)
        self._search = automaton.find_matches_as_indexes

    def occurs_in(self, data: bytes) -> bool:
        if len(data) > _SLICE_BYTES:
            return bool(self.rules_for(data))
        return bool(self._search(_squeeze(data)))

    def rules_for(self, data: bytes) -> list[Rule]:
        """The rules that have a keyword in `data`, in their given order."""
        squeezed = _squeeze(data)
        numbers: set[int] = set()
        for start in range(0, len(squeezed), _SLICE_BYTES):
            piece = squeezed[start : start + _SLICE_BYTES + self._longest]
            for word, _, _ in self._search(piece, overlapping=True):
                numbers.add(self._owners[word])
        return [self._rules[number] for number in sorted(numbers)]


def _squeeze(data: bytes) -> bytes:
    return data.translate(_LOWER_CASE, _IGNORED)
