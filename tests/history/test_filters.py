"""Dates and paths as people type them."""

import time
from datetime import datetime

import pytest

from traceviz.errors import TracevizError
from traceviz.history.filters import parse_filters
from traceviz.history.paths import is_same_file
from traceviz.model.times import iso_time_of

# The day after New York's clocks went forward.
NOW = datetime(2026, 3, 9, 10)


@pytest.fixture(autouse=True)
def in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("2026-03-01", "03-01T05:00", "03-02T05:00"),
        ("2026-03", "03-01T05:00", "04-01T04:00"),
        ("Today", "03-09T04:00", "03-10T04:00"),
        ("yesterday", "03-08T05:00", "03-09T04:00"),
        ("2026-03-01 14:30", "03-01T19:30", "03-01T19:30"),
        ("2026-03-01T14:30:00Z", "03-01T14:30", "03-01T14:30"),
        ("7d", "03-02T14:00", "03-02T14:00"),
    ],
)
def test_dates_are_in_the_users_time_zone_and_until_includes_its_day(text, since, until):
    ends = (
        parse_filters({"since": text}, NOW).since_ms,
        parse_filters({"until": text}, NOW).until_ms,
    )
    assert [iso_time_of(it)[5:16] for it in ends] == [since, until]


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"since": "7"}, "--since: '7'"),
        ({"until": "2026-13"}, "--until: '2026-13'"),
        ({"since": "999999999999d"}, "999999999999d"),
        ({"since": "today", "until": "yesterday"}, "is not before"),
        ({"finding": "oops"}, "there are correction"),
        ({"colour": "red"}, "'colour' is not a filter"),
    ],
)
def test_a_bad_filter_is_named(given, named):
    with pytest.raises(TracevizError, match=named):
        parse_filters(given)


@pytest.mark.parametrize(
    ("wanted", "path", "is_same"),
    [
        ("cart.py", "/work/shop/src/cart.py", True),
        ("art.py", "/work/shop/src/cart.py", False),
        ("lib/cart.py", "/work/shop/src/cart.py", False),
        ("shop/src/cart.py", "src/cart.py", True),
        ("src/cart.py", "C:\\shop\\src\\Cart.py", True),
        ("/work/shop/a.py", "/work/shop/.claude/worktrees/x/a.py", True),
        ("/work/shop/.worktrees/1/a.py", "/work/shop/.worktrees/2/a.py", True),
        ("/Users/me/shop/a.py", "/Users/me/.codex/worktrees/9f/shop/a.py", True),
        ("/Users/me/till/a.py", "/Users/me/.codex/worktrees/9f/shop/a.py", False),
        ("/work/till/a.py", "/work/shop/a.py", False),
        ("/work/shop/a.py", "/work/shop/src/a.py", False),
        ("src/", "/work/shop/src/deep/a.py", True),
        ("/work/shop/", "/work/shop/.worktrees/2/a.py", True),
        ("src/", "/work/shop/mysrc/a.py", False),
    ],
)
def test_a_file_is_matched_by_whole_components(wanted, path, is_same):
    assert is_same_file(wanted, path, "/work/shop") is is_same
