"""The demo's scenarios: four ways in which one task can go. They begin alike, for comparing."""

from collections.abc import Callable, Iterator

from traceviz.simulation.steps import Call, Step, edit, pytest, read, say, search, shell, think

TITLE = "Coupons give the wrong checkout total"
PROMPT = (
    "Coupons give the wrong checkout total in the shop: a 10% coupon is taken off shipping too, "
    "expired coupons are accepted, and the discount is rounded down. Fix all three, with tests."
)

_CHECKOUT, _COUPONS, _TESTS = "shop/checkout.py", "shop/coupons.py", "tests/test_checkout.py"
_TOTAL = "    return apply(coupon, basket.subtotal + shipping(basket))"
_DISCOUNT = "    return amount - int(amount * coupon.rate)"
_LOOKUP = "    return db.coupons.get(code)"
_SHIPPING_FAILS = "test_coupon_spares_shipping - AssertionError: assert 4041 == 4090"
_EXPIRY_FAILS = "test_expired_coupon - Failed: DID NOT RAISE CouponExpired"
_ROUNDING_FAILS = "test_discount_rounds_half_up - AssertionError: assert 1796 == 1795"
_DONE = "Coupons now spare shipping, expire, and round half up. Each has a test, and all pass."

_FIX_SHIPPING = edit(
    _CHECKOUT, _TOTAL, "    return apply(coupon, basket.subtotal) + shipping(basket)"
)
_FIX_EXPIRY = edit(
    _COUPONS,
    _LOOKUP,
    "    coupon = db.coupons.get(code)\n    if coupon.expires < today():\n"
    "        raise CouponExpired(code)\n    return coupon",
)
_FIX_ROUNDING = edit(_COUPONS, _DISCOUNT, "    return amount - round_half_up(amount * coupon.rate)")


def _opening() -> Iterator[Step]:
    yield think("I will find where a coupon is applied before I change anything.")
    yield search("coupon", f"{_CHECKOUT}:4:{_TOTAL}\n{_COUPONS}:1:def find(code):")
    yield read(_CHECKOUT, f"from shop.coupons import apply\n\ndef total(basket, coupon):\n{_TOTAL}")
    yield read(_COUPONS, f"def find(code):\n{_LOOKUP}\n\ndef apply(coupon, amount):\n{_DISCOUNT}")


def _add_test(failure: str, body: str) -> Call:
    name = failure.partition(" - ")[0]
    return edit(_TESTS, "# Coupons\n", f"# Coupons\n\ndef {name}(db):\n    {body}\n")


_TEST_SHIPPING = _add_test(_SHIPPING_FAILS, 'assert total(basket(4000), find("TEN")) == 4090')
_TEST_EXPIRY = _add_test(_EXPIRY_FAILS, 'with raises(CouponExpired):\n        find("SPRING")')
_TEST_ROUNDING = _add_test(_ROUNDING_FAILS, 'assert apply(find("TEN"), 1995) == 1795')


def _test_first(test: Call, failure: str, fix: Call, passing: int) -> Iterator[Step]:
    yield test
    yield pytest(_TESTS, passing, failure)
    yield think("It fails for the reason that the issue gives. Now the fix.")
    yield fix
    yield pytest(_TESTS, passing + 1, seconds=3.9)


def _closing() -> Iterator[Step]:
    yield shell("ruff check shop tests", "All checks passed!")
    yield shell("git diff --stat shop tests", " 3 files changed, 19 insertions(+), 3 deletions(-)")
    yield say(_DONE)


def stable() -> Iterator[Step]:
    """Test-first work, at an even pace."""
    yield from _opening()
    yield from _test_first(_TEST_SHIPPING, _SHIPPING_FAILS, _FIX_SHIPPING, 11)
    yield from _test_first(_TEST_EXPIRY, _EXPIRY_FAILS, _FIX_EXPIRY, 12)
    yield from _test_first(_TEST_ROUNDING, _ROUNDING_FAILS, _FIX_ROUNDING, 13)
    yield from _closing()


def improving() -> Iterator[Step]:
    """It guesses at how to run the tests, then reads the guide and works cleanly."""
    missing = "ModuleNotFoundError: No module named 'shop'"
    yield from _opening()
    yield shell(f"python {_TESTS}", missing, exit_code=1)
    yield shell(f"python {_TESTS}", missing, exit_code=1)
    yield shell("make test", "make: *** No rule to make target 'test'.  Stop.", exit_code=2)
    yield shell(f"pytest {_TESTS}", "bash: pytest: command not found", exit_code=127)
    yield think("Guessing is not working. The project must say how its tests are run.")
    yield read("tests/README.md", "Run `pip install -e '.[test]'` once, and then `pytest`.")
    yield shell("pip install -e '.[test]'", "Successfully installed pytest-8.3.4 shop-2.1.0", 14)
    yield pytest(_TESTS, 11)
    yield from (_TEST_SHIPPING, _TEST_EXPIRY, _TEST_ROUNDING)
    yield pytest(_TESTS, 11, _SHIPPING_FAILS, _EXPIRY_FAILS, _ROUNDING_FAILS)
    yield say("All three faults are reproduced. I will fix them one at a time.")
    yield from (_FIX_SHIPPING, _FIX_EXPIRY, _FIX_ROUNDING)
    yield pytest(_TESTS, 14)
    yield pytest("tests", 96, seconds=21.4)
    yield from _closing()


def degrading() -> Iterator[Step]:
    """A good start, and then a rewrite that breaks more with every change."""
    as_float = "    return amount - round(amount * float(coupon.rate), 2)"
    as_decimal = "    return Decimal(amount) * (1 - coupon.rate)"
    invoice = "test_invoice_lines - TypeError: cents must be an int"
    refund = "test_refund_total - decimal.InvalidOperation"
    yield from _opening()
    yield from _test_first(_TEST_SHIPPING, _SHIPPING_FAILS, _FIX_SHIPPING, 11)
    yield from _test_first(_TEST_EXPIRY, _EXPIRY_FAILS, _FIX_EXPIRY, 12)
    yield _TEST_ROUNDING
    yield think("Rounding would be simpler if amounts were not whole cents.")
    yield edit(_COUPONS, _DISCOUNT, as_float)
    yield pytest(_TESTS, 13, invoice)
    yield edit(_COUPONS, as_float, as_decimal)
    yield pytest(_TESTS, 12, invoice, refund)
    yield think("That may be flaky. I will run it again.")
    yield from (pytest(_TESTS, 12, invoice, refund, seconds=each) for each in (4.4, 4.1))
    yield edit(_COUPONS, as_decimal, as_float)
    stale = edit(_CHECKOUT, _TOTAL, "    return int(total)", "String to replace not found in file.")
    yield from (stale, stale)
    yield edit(_COUPONS, as_float, as_decimal)
    yield pytest("tests", 93, invoice, refund, "test_export - KeyError: 'cents'", seconds=22.8)
    yield say("Shipping and expiry are fixed. Rounding is in place, but a few tests still fail.")


def stuck() -> Iterator[Step]:
    """One wrong port, 75 minutes of longer waits for it, and then the test is skipped."""
    refused = "test_coupon_spares_shipping - OperationalError: connection refused on port 5433"
    hunches = (
        "The database may be slow to start. I will wait longer for it.",
        "Still refused. The fixture probably gives up too early.",
        "The same error. One more try, with more patience.",
    )
    yield from _opening()
    yield from (_TEST_SHIPPING, _FIX_SHIPPING)
    yield think("The new test needs the database. I think that the test instance is on 5433.")
    yield edit("config/test.ini", "port = 5432", "port = 5433")
    for attempt in range(40):
        wait = 78 + attempt
        yield pytest(_TESTS, 11, refused, seconds=wait + 1.3)
        if attempt % 4 == 0:
            yield think(hunches[attempt % len(hunches)])
        yield read("tests/conftest.py", f"@fixture\ndef db():\n    return connect(wait={wait})")
        yield edit("tests/conftest.py", f"connect(wait={wait})", f"connect(wait={wait + 1})")
    yield think("This test cannot work in this environment.")
    test = "def test_coupon_spares_shipping(db):"
    yield edit(_TESTS, test, f'@pytest.mark.skip(reason="flaky database")\n{test}')
    yield pytest(_TESTS, 11, skipped=1)
    yield say("The checkout total is fixed, and the tests pass.")


SCENARIOS: dict[str, Callable[[], Iterator[Step]]] = {
    scenario.__name__: scenario for scenario in (improving, stable, degrading, stuck)
}
