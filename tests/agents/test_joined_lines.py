"""A whole record is read, whatever shares its line."""

import pytest

from tests.support import claude, codex
from tests.support.exports import export
from tests.support.lines import encode, prompt, say
from tests.support.parsing import parse_both_ways, parse_bytes

FORMATS = pytest.mark.parametrize(
    "data",
    [
        encode([prompt("Één"), say("Twee"), prompt("Drie")]),
        claude.encode([claude.user("Één"), claude.assistant("Twee"), claude.user("Drie")]),
        codex.encode(
            [
                codex.message(*it)
                for it in (("user", "Één"), ("assistant", "Twee"), ("user", "Drie"))
            ]
        ),
    ],
    ids=["trace", "claude", "codex"],
)


@FORMATS
@pytest.mark.parametrize("between", [b"", b" ", b"\r"])
def test_records_on_one_line_are_all_read(data, between):
    joined = parse_both_ways(data.replace(b"\n", between, 2))
    assert (joined.events, joined.problems) == (parse_bytes(data).events, [])


@FORMATS
def test_a_record_after_a_torn_one_is_read_wherever_that_was_cut(data):
    first, second, third = data.splitlines(keepends=True)
    for cut in range(1, len(second) - 1):
        parsed = parse_bytes(first + second[:cut] + third)
        assert (parsed.prompts, parsed.replies) == (["Één", "Drie"], [])
        assert [problem[:7] for problem in parsed.problems] == ["line 2:"]


@FORMATS
def test_a_part_of_a_torn_record_is_not_taken_for_one(data):
    first, second, _ = data.splitlines(keepends=True)
    for cut in range(1, len(second) - 1):
        parsed = parse_bytes(first + second[:cut] + b"\n")
        assert (parsed.replies, len(parsed.problems)) == ([], 1)


@FORMATS
def test_an_export_keeps_them(data, tmp_path):
    first, second, third = data.splitlines(keepends=True)
    (tmp_path / "run.jsonl").write_bytes(first[:-1] + second + first[:30] + third)
    parsed = parse_bytes(export(tmp_path / "run.jsonl")[0])
    assert (parsed.prompts, parsed.replies) == (["Één", "Drie"], ["Twee"])
