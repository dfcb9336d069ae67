"""The search for many fixed words."""

import random

from hypothesis import given
from hypothesis import strategies as st

from traceviz.redaction.words import WordGroups, WordSearch

AWKWARD = st.lists(st.sampled_from([b"a", b"\\", b"E", b"Q", b"|", b".", b"\0", b"\xff", b"\n"]))
WORDS = st.lists(AWKWARD.map(b"".join).filter(bool), min_size=1)


@given(WORDS, AWKWARD.map(b"".join))
def test_it_finds_the_longest_word_at_each_place(words, noise):
    data = noise + words[0] + noise
    ends = ([at + len(it) for it in words if data.startswith(it, at)] for at in range(len(data)))
    expected = [(at, max(own)) for at, own in enumerate(ends) if own]
    assert list(WordSearch(words).overlapping_spans(data)) == expected
    groups = WordGroups([[word] for word in words]).found_in(data)
    assert sorted(groups) == [number for number, word in enumerate(words) if word in data]


def test_it_takes_many_words_and_long_ones():
    chance = random.Random(0)
    words = [chance.randbytes(32) for _ in range(20_000)] + [chance.randbytes(100_000)]
    assert len(list(WordSearch(words).overlapping_spans(b" ".join(words)))) == len(words)


def test_a_long_word_that_repeats_itself_is_not_searched_for_at_every_byte():
    spans = list(WordSearch([b"ab" * 500]).overlapping_spans(b"ab" * 50_000))
    assert len(spans) < 1000
    assert spans[-1][1] > 99_000


def test_the_start_of_a_long_word_is_not_that_word():
    start = bytes(range(256))
    search = WordSearch([start + b"long", start + b"longer", start[:5]])
    for rest, end in ((b"longer", 262), (b"longe", 260), (b"other", 5)):
        assert list(search.overlapping_spans(start + rest)) == [(0, end)]
    assert list(WordSearch([start + b"long"]).overlapping_spans(start + b"other")) == []
