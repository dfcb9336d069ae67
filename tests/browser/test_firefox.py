"""The main path through the page in Firefox, served and exported."""

import os

import pytest

from tests.browser.chromium import LAPTOP, PHONE
from tests.browser.firefox import MISSING, find_firefox, launch
from tests.support import claude
from tests.support.claude import assistant, outcome, use, user
from tests.support.processes import Server, run

SESSION = "00000001-0000-4000-8000-000000000000"
OLD, NEW = "total = int(price)", "total = round(price)"


def shop_session():
    edit = use("e", "Edit", file_path="/work/shop/cart.py", old_string=OLD, new_string=NEW)
    return [
        user("Fix the `total` of the cart"),
        assistant(use("t", command="pytest -q")),
        outcome("t", "Exit code 1\nAssertionError: 19 != 20", is_error=True),
        assistant(edit),
        outcome("e"),
        assistant("It now **rounds the** `price`."),
        user("Commit it"),
        assistant(use("c", command="git commit -am Round")),
        outcome("c"),
        assistant("Committed."),
    ]


@pytest.fixture(scope="module")
def firefox(home, tmp_path_factory):
    if not find_firefox():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(MISSING)
    with launch(tmp_path_factory.mktemp("firefox"), home) as tab:
        yield tab


@pytest.fixture(scope="module")
def transcript(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / f"{SESSION}.jsonl"
    return claude.write(path, shop_session(), session=SESSION)


def read_the_run(tab):
    tab.expect(".item.said .content", "Fix the total", "It now rounds", "Commit it", "Committed")
    tab.expect(".work-line .words", "1 edit", "1 command")
    tab.click(".work-line .words")
    tab.expect(".head .error", "AssertionError: 19 != 20")
    tab.click(".head .what", "pytest -q")
    tab.expect(".body .terminal pre", "19 != 20")

    tab.press("/", *"now rounds the price", "Enter")
    tab.expect(".item.selected .content mark", "now", "rounds the", "", "price")
    tab.press("Escape")
    tab.expect("mark")

    tab.click("[data-tab=changes]")
    tab.expect(".changed-file pre :is(del, ins)", OLD, NEW)
    tab.press("x")
    tab.expect(".context-report .lead", "It peaked at")
    tab.click("[data-tab=log]")
    tab.expect('.item[data-kind="tool_call"] .what', "pytest -q", "cart.py", "git commit")
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert tab.errors == []


def test_a_served_run_is_opened_from_the_overview_and_read(firefox, transcript, home):
    server = Server("serve", transcript.parent, env=home)
    try:
        firefox.go(server.link, LAPTOP)
        firefox.click("tbody a", "Fix the")
        read_the_run(firefox)
    finally:
        firefox.go("about:blank", LAPTOP)
        server.stop()


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_an_exported_run_is_read(firefox, transcript, tmp_path, viewport):
    page = tmp_path / "run.html"
    assert run("export", transcript, "-o", page).returncode == 0
    firefox.go(page.as_uri(), viewport)
    read_the_run(firefox)
