"""The page of `carafe record`, used in Chromium. The test's folder keeps a screenshot."""

import re

from tests.browser import Browser, chromium
from tests.recordings import THREAD_WITH_MARKUP, record
from tests.scenarios import Sandbox


def check_contents(browser: Browser) -> None:
    assert browser.texts("h1") == ["Workload"]
    assert any(option.startswith(THREAD_WITH_MARKUP) for option in browser.texts("#thread option"))
    assert not browser.texts("img") and browser.evaluate("performance.getEntriesByType('resource')") == []
    legend = " ".join(browser.texts(".legend"))
    assert all(kind in legend for kind in ("Inlined", "Native", "Garbage collection")), legend
    assert "Workload.heavy(long)" in browser.texts("#self-time td")
    has_ink = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(byte => byte > 0)"
    assert browser.evaluate(f"[...document.querySelectorAll('canvas')].map({has_ink})") == [True] * 7
    assert "java.lang.String" in browser.texts("#histogram td")
    assert re.search(r"Compiling savedabout \d", browser.texts("#warm-detail")[0])


def check_controls(browser: Browser) -> None:
    browser.type("#search", "workload.HEAVY")
    assert re.fullmatch(r"[1-9]\d\.\d% in and below the matches", browser.texts("#matches")[0])
    whole = browser.evaluate("view.flame.root.value")
    browser.drag(".plot canvas", (-100, 0), (100, 0))
    assert 0 < browser.evaluate("view.flame.root.value") < whole
    browser.drag("#range")
    assert browser.evaluate("view.flame.root.value") == whole

    browser.drag("#reverse")
    assert "Workload.heavy" in browser.evaluate("view.flame.root.children.map(box => box.data.name.short)")
    browser.drag("#reverse")
    browser.drag("#flame-view", (-600, 30 - browser.evaluate("byId('flame-view').clientHeight") // 2))
    assert browser.evaluate("view.flame.focus.data.name.short") == "Workload.main"

    details = "[...byId('hot-list').children].map(button => (button.click(), byId('hot-detail').textContent))"
    assert any(
        "allocated only on the paths where it is stored in a static field" in each for each in browser.evaluate(details)
    )


def test_the_page_works_offline_and_keeps_names_as_text(box: Sandbox) -> None:
    arguments = (f"-XX:WarmCacheDir={box.folder}/cache", "Workload", "arithmetic", "objects")
    record(box, *arguments, page="first.html")
    record(box, *arguments, "native", "collect", "redeploy", "markup")
    record(box, "-Xint", "-XX:-WarmCache", "Workload", page="empty.html")
    with chromium(box.folder / "profile") as browser:
        browser.open(box.folder / "empty.html")
        assert browser.texts("#hot-detail") == ["No sample fell in compiled code."]
        browser.open(box.folder / "page.html")
        browser.photograph(box.folder / "page.png")
        check_contents(browser)
        check_controls(browser)
        assert browser.complaints() == []
