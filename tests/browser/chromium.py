"""Finding and starting the machine's own Chromium, so that Playwright downloads none."""

import os
import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# The same engine without the window around it, which saves a quarter of a page's processor time.
LIGHTEST_FIRST = ("chromium-headless-shell", *NAMES)
MISSING = "no Chromium on PATH; install it, or set TRACEVIZ_CHROMIUM to its path"
# Keep the browser itself off the network.
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 768}


def find_chromium(names=NAMES):
    chosen = os.environ.get("TRACEVIZ_CHROMIUM")
    return next(filter(None, map(shutil.which, [chosen] if chosen else names)), None)


def launch(playwright, names=NAMES, **options):
    return playwright.chromium.launch(executable_path=find_chromium(names), args=FLAGS, **options)
