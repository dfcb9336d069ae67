"""The toolbar keeps to one line, and what has no room on it is a click away."""

import pytest
from playwright.sync_api import expect

from tests.browser.runs import RETRIED, ran, turn


@pytest.mark.parametrize("trace", [turn(*ran("ls")), RETRIED], ids=["one session", "two"])
def test_it_is_one_line_at_any_width(serve_trace, trace):
    viewer = serve_trace(trace)
    toolbar = viewer.page.locator("[data-part=toolbar]")
    for width in (1920, 1366, 1300, 1280, 1100, 1024, 900, 768, 1920):
        viewer.page.set_viewport_size({"width": width, "height": 768})
        viewer.on_screen()
        assert toolbar.bounding_box()["height"] < 40, width
        more = toolbar.locator("[data-command=toggleOptions]:visible")
        assert more.count() == viewer.button("Newest first").is_hidden()
        for button in more.all():
            button.click()
            expect(viewer.button("Newest first")).to_be_in_viewport()
            expect(viewer.page.get_by_label("Tool", exact=True)).to_be_in_viewport()
            button.click()
    expect(viewer.button("Newest first")).to_be_visible()
