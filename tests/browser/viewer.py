"""The page as a person uses it."""

import re

from playwright.sync_api import expect

ON_SCREEN = """(scroller) => {
  const { top, bottom } = scroller.getBoundingClientRect();
  return [...scroller.querySelectorAll(".item")]
    .map((item) => [item.querySelector(".what")?.textContent, item.getBoundingClientRect()])
    .filter(([, box]) => box.bottom > top + 1 && box.top < bottom - 1)
    .map(([text, box]) => [text, Math.round(box.top - top)]);
}"""
# Neither the scroll position nor the rows have changed for several frames, and none is loading.
AT_REST = """(scroller) => new Promise((resolve) => {
  let [before, frames] = [null, 0];
  const check = () => {
    const now = `${scroller.scrollTop} ${scroller.scrollHeight}`;
    frames = now === before && !scroller.querySelector(".loading") ? frames + 1 : 0;
    before = now;
    frames < 4 ? requestAnimationFrame(check) : resolve();
  };
  check();
})"""


class Viewer:
    def __init__(self, page):
        self.page = page
        self.timeline = page.get_by_role("region", name="Timeline")
        self.rows = page.locator(".item")
        self.names = page.locator(".item .name")
        self.commands = page.locator('.item[data-kind="tool_call"] .what')
        self.selected = page.locator(".item.selected")
        self.status = page.locator("header .status")
        self.blank = page.locator(".blank")
        self.losses = page.locator(".losses")
        self.toast = page.locator(".toast")
        self.pill = page.locator(".pill")
        self.matches = page.locator(".found").get_by_role("status")
        self.panels = page.get_by_role("complementary")
        self.headline = page.locator(".findings > summary")
        self.findings = page.get_by_role("list", name="Findings").get_by_role("listitem")
        self.loops = page.locator(".row.loop .head")
        self.messages = page.locator(".item.said .content")
        self.work = page.locator(".work-line .words")
        self.placed_findings = page.locator(".placed-finding")

    def loaded(self):
        expect(self.status).to_have_text(re.compile(r"^(?!reading)\w"))
        expect(self.headline).not_to_contain_text("Looking for findings")
        expect(self.page.locator(".loading")).to_have_count(0)
        return self

    def row(self, text):
        return self.rows.filter(has=self.page.locator(".head", has_text=text)).first

    def open(self, text):
        """Opens the row, and gives its body."""
        row = self.row(text)
        row.locator(".head").click()
        expect(row.get_by_role("button", name="Copy link")).to_be_visible()
        return row.locator(".body")

    def figure(self, label):
        return self.page.locator("header dl > div", has_text=re.compile(f"^{label}")).locator("b")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).select_option(label=option)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def search(self, text):
        """Types the text and goes to its first match."""
        self.page.get_by_role("searchbox").fill(text)
        self.press("Enter")

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def on_screen(self):
        """Once all is still, each visible row's text and its distance from the top."""
        self.timeline.evaluate(AT_REST)
        return [tuple(row) for row in self.timeline.evaluate(ON_SCREEN)]

    def wheel(self, pixels):
        self.page.mouse.move(300, 500)
        self.page.mouse.wheel(0, pixels)
        return self.on_screen()

    def drag(self, element, start, stop):
        """From one point of the element to another, each given as shares of width and height."""
        box = element.bounding_box()
        points = [
            (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, stop)
        ]
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        self.page.mouse.move(*points[1], steps=3)
        self.page.mouse.up()
