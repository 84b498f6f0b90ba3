"""What the browser tests do on a page."""

import os
from urllib.parse import urlencode

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

IS_FIREFOX = os.environ.get("VNFAKE_BROWSER") == "firefox"
chromium_only = pytest.mark.skipif(IS_FIREFOX, reason="Playwright can do this in Chromium only")


def check(page, text):
    page.fill("#text", text)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#result")).to_be_visible()


def shown(page):
    """The id of the article on the Label screen, once no step is being saved."""
    page.wait_for_selector("#round article")
    expect(page.locator("#work")).to_have_attribute("aria-busy", "false")
    return page.locator("#round article").get_attribute("data-id")


def press(page, keys):
    """Press each key in turn, and return the articles that they were about."""
    ids = []
    for key in keys:
        ids.append(shown(page))
        page.keyboard.press(key)
    expect(page.locator("#work")).to_have_attribute("aria-busy", "false")
    return ids


def answers(server):
    return [(a["id"], a["label"], a["by"]) for a in server.get("/api/labels").json()]


def article_path(id_):
    return f"/article?{urlencode({'id': id_})}"


def delay_next_step(page):
    """Hold the page's next step back until ``release(fails)`` is called in it."""
    page.evaluate("""() => {
        const real = fetch, gate = new Promise((open) => (window.release = open));
        window.fetch = async (url, options) => {
            if (options) window.fetch = real;
            return options && (await gate) ? Promise.reject() : real(url, options);
        };
    }""")
