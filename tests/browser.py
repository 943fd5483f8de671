"""Headless Chromium, driven through ChromeDriver's WebDriver protocol on the loopback interface."""

import base64
import contextlib
import json
import os
import re
import shutil
import subprocess
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tools import system

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1400,1000",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def post(address: str, **body: object) -> Any:
    with WITHOUT_PROXY.open(address, json.dumps(body).encode(), timeout=300) as reply:
        return json.load(reply)["value"]


class Browser:
    def __init__(self, session: str) -> None:
        self.session = session

    def open(self, page: Path) -> None:
        post(f"{self.session}/url", url=page.as_uri())

    def evaluate(self, expression: str) -> Any:
        return post(f"{self.session}/execute/sync", script=f"return {expression}", args=[])

    def texts(self, selector: str) -> list[str]:
        return list(self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)"))

    def find(self, selector: str) -> dict[str, str]:
        self.evaluate(f"document.querySelector({json.dumps(selector)}).scrollIntoView({{block: 'center'}})")
        return dict(post(f"{self.session}/element", using="css selector", value=selector))

    def type(self, selector: str, text: str) -> None:
        (element,) = self.find(selector).values()
        post(f"{self.session}/element/{element}/value", text=text)

    def drag(self, selector: str, start: tuple[int, int] = (0, 0), end: tuple[int, int] | None = None) -> None:
        """In pixels from the element's middle. Without an end it is a click."""
        origin = self.find(selector)
        first, last = ({"type": "pointerMove", "origin": origin, "x": x, "y": y} for x, y in (start, end or start))
        steps = [first, {"type": "pointerDown", "button": 0}, last, {"type": "pointerUp", "button": 0}]
        post(f"{self.session}/actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def complaints(self) -> list[str]:
        """Uncaught errors, and whatever the page's policy kept it from loading."""
        return [line["message"] for line in post(f"{self.session}/se/log", type="browser")]

    def photograph(self, file: Path) -> None:
        width, height = self.evaluate("[document.body.clientWidth, document.body.scrollHeight]")
        self.evaluate("scrollTo(0, 0)")
        options = {
            "captureBeyondViewport": True,
            "clip": {"x": 0, "y": 0, "width": width, "height": height, "scale": 1},
        }
        picture = post(f"{self.session}/goog/cdp/execute", cmd="Page.captureScreenshot", params=options)
        file.write_bytes(base64.b64decode(picture["data"]))


@contextlib.contextmanager
def chromium(profile: Path) -> Iterator[Browser]:
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True, process_group=0) as driver:
        try:
            assert driver.stdout
            port = next(found[1] for line in driver.stdout if (found := re.search(r"successfully on port (\d+)", line)))
            options = {"binary": shutil.which("chromium"), "args": [*FLAGS, f"--user-data-dir={profile}"]}
            wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "WARNING"}}
            address = f"http://127.0.0.1:{port}/session"
            yield Browser(f"{address}/{post(address, capabilities={'alwaysMatch': wanted})['sessionId']}")
        finally:
            system.kill_group(driver.pid)
