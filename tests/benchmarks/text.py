"""Invented text for the generated runs. The benchmarks search for some of its words."""

_WORDS = [
    *("a", "the", "to", "of", "it", "when", "before", "still", "only", "each", "gives", "breaks"),
    *("valve", "sensor", "backoff", "timeout", "reading", "interval", "setting", "handler"),
    *("request", "cache", "parser", "record", "check", "error", "limit", "route", "field"),
    *("`next_run`", "**twice**", "naïve", "日本語", "→", "✗", "column", "update", "socket"),
]
_CODE_LINES = 5_000


class Text:
    """Draws sentences and stretches of code from a seeded `random.Random`."""

    def __init__(self, chance):
        self._chance = chance
        self._code = [f"    {self.words(8)}  # {number}" for number in range(_CODE_LINES)]

    def words(self, count):
        return " ".join(self._chance.choices(_WORDS, k=count))

    def code(self, lines):
        first = self._chance.randrange(_CODE_LINES - lines)
        return "\n".join(self._code[first : first + lines])

    def output(self, log_lines):
        """Return about e to the `log_lines` lines of code, and now and then far more."""
        return self.code(min(1 + int(self._chance.lognormvariate(log_lines, 1.3)), 2_000))

    def path(self, stem):
        return f"{stem}_{self._chance.randrange(400)}.py"
