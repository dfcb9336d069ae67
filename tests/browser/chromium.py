"""Finding and starting the machine's own Chromium, so that Playwright downloads none."""

import os
import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
MISSING = "no Chromium on PATH; install it, or set TRACEVIZ_CHROMIUM to its path"
# Keep the browser itself off the network.
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 400, "height": 768}


def find_chromium():
    chosen = os.environ.get("TRACEVIZ_CHROMIUM")
    return next(filter(None, map(shutil.which, [chosen] if chosen else NAMES)), None)


def launch(playwright, **options):
    return playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS, **options)
