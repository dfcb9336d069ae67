"""Drives the machine's own Firefox over WebDriver BiDi, which needs no driver program.

Playwright can drive only a build of its own.
"""

import base64
import contextlib
import itertools
import json
import os
import re
import shutil
import subprocess
import time

from websockets.sync.client import connect

from tests.support.processes import PATIENCE_S

MISSING = "no Firefox on PATH; install it, or set TRACEVIZ_FIREFOX to its path"
# With no name resolved, the browser itself stays off the network.
PREFERENCES = 'user_pref("network.dns.disabled", true);\n'
KEYS = {"Enter": "\ue007", "Escape": "\ue00c"}
_START_S = 120
_VISIBLE = """(selector) =>
  [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility())"""


def find_firefox():
    chosen = os.environ.get("TRACEVIZ_FIREFOX")
    names = [chosen] if chosen else ["firefox-esr", "firefox"]
    return next(filter(None, map(shutil.which, names)), None)


@contextlib.contextmanager
def launch(profile, env):
    """Starts Firefox with a new profile in that folder, and gives its tab."""
    (profile / "user.js").write_text(PREFERENCES)
    log = profile / "output.txt"
    command = [find_firefox(), "--headless", "--no-remote", "--profile", profile]
    with log.open("wb") as out:
        process = subprocess.Popen(
            [*command, "--remote-debugging-port", "0"], stdout=out, stderr=out, env=env
        )
    try:
        address = until(
            log.read_text, lambda text: "ws://" in text or process.poll() is not None, _START_S
        )
        found = re.search(r"ws://\S+", address)
        assert found, address
        with connect(f"{found[0]}/session", proxy=None, max_size=None) as socket:
            yield Tab(socket)
    finally:
        process.terminate()
        process.wait(_START_S)


def until(read, is_wanted, patience_s=PATIENCE_S):
    """Reads again and again, and gives the first value that is wanted."""
    deadline = time.monotonic() + patience_s
    while not is_wanted(value := read()):
        assert time.monotonic() < deadline, f"it is still {value!r}"
        time.sleep(0.05)
    return value


class Tab:
    """Firefox's one tab. `errors` gathers what its pages throw or log as errors."""

    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._send(
            "script.addPreloadScript",
            functionDeclaration="""() => document.addEventListener("securitypolicyviolation",
              (event) => console.error(`Content Security Policy: ${event.violatedDirective}`))""",
        )
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(_START_S))).get("id") != number:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def _call(self, function, *texts):
        answer = self._send(
            "script.callFunction",
            functionDeclaration=function,
            arguments=[{"type": "string", "value": text} for text in texts],
            target={"context": self._context},
            awaitPromise=True,
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])

    def go(self, address, viewport):
        self._send("browsingContext.setViewport", context=self._context, viewport=viewport)
        for url in ("about:blank", address):
            self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        return json.loads(self._call(f"() => JSON.stringify({expression})")["value"])

    def texts(self, selector):
        """The text of each visible element, on one line."""
        texts = self.evaluate(f"({_VISIBLE})({json.dumps(selector)}).map((it) => it.textContent)")
        return [" ".join(text.split()) for text in texts]

    def expect(self, selector, *wanted):
        """Waits until the visible elements hold these texts, one each and in order."""
        until(
            lambda: self.texts(selector),
            lambda texts: len(texts) == len(wanted) and all(map(str.__contains__, texts, wanted)),
        )

    def click(self, selector, text=""):
        """Clicks with the mouse on the first visible element that holds the text."""
        find = f"""(selector, text) => {{
          const found = ({_VISIBLE})(selector).find((it) => it.textContent.includes(text));
          found?.scrollIntoView({{ block: "nearest" }});
          return found;
        }}"""
        node = until(lambda: self._call(find, selector, text), lambda it: it["type"] == "node")
        origin = {"type": "element", "element": {"sharedId": node["sharedId"]}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        self._act(
            "pointer", [move, *({"type": f"pointer{it}", "button": 0} for it in ("Down", "Up"))]
        )

    def press(self, *keys):
        moves = itertools.product(keys, ("keyDown", "keyUp"))
        self._act("key", [{"type": move, "value": KEYS.get(key, key)} for key, move in moves])

    def screenshot(self):
        answer = self._send("browsingContext.captureScreenshot", context=self._context)
        return base64.b64decode(answer["data"])
