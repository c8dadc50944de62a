"""Headless Chromium, and the built site on a local server."""

import functools
import http.server
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect, sync_playwright

BROWSERS = ["chromium", "google-chrome", "chromium-browser"]
PATIENCE = 120_000  # ms: a busy machine is not a failure
expect.set_options(timeout=PATIENCE)
TYPESET = """() => {
    window.typeset = !window.MathJax?.Hub;
    if (!typeset) MathJax.Hub.Register.StartupHook("End", () => { typeset = true; });
}"""


@pytest.fixture(scope="session")
def site(pytestconfig):
    folder = pytestconfig.rootpath / "_build" / "html"
    assert (folder / "index.html").exists(), "Build the site first: make book"
    return folder


@pytest.fixture(scope="session")
def server(site):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Quiet, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        try:
            if not path and not Path(playwright.chromium.executable_path).exists():
                install = [sys.executable, "-m", "playwright", "install", "chromium"]
                subprocess.run(install, check=True, timeout=300)
            chromium = playwright.chromium.launch(executable_path=path)
        except (Error, subprocess.SubprocessError) as error:
            reason = f"install Chromium, or set CHROMIUM to its path ({str(error).splitlines()[0]})"
            if os.environ.get("CI", "").lower() in ("true", "1"):
                pytest.fail(f"CI must run the browser tests: {reason}")
            pytest.skip(f"THE BROWSER TESTS DID NOT RUN: {reason}")
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, site, server):
    """Open a page, unfolded and typeset. Any outside request or script error fails the test."""
    problems, contexts = [], []

    def outside(url):
        return not url.startswith((f"{server}/", "file:", "data:", "blob:"))

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    def note_missing(response):
        if response.status >= 400 and not response.url.endswith("/favicon.ico"):
            problems.append(f"{response.status}: {response.url}")

    def open_page(path, *, disk=False, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.route(outside, refuse)
        page.on("response", note_missing)
        page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
        page.goto(f"{site.as_uri() if disk else server}/{path}")
        page.evaluate("document.querySelectorAll('details.fold').forEach(d => d.open = true)")
        page.evaluate(TYPESET)
        page.wait_for_function("typeset")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
