import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.fail("install Chromium, or name a Chrome in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


class Server:
    def __init__(self, options):
        self.options, self.port = options, 0
        self.start()

    def start(self):
        command = [sys.executable, "-m", "kanjo", "app", "--port", self.port, *self.options]
        self.process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:")
        self.port = urlsplit(self.url).port

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def serve():
    servers = []

    def start(*options):
        servers.append(Server(options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def visit(browser):
    """Opens a page as a new person. A script error, or a request to anywhere but loopback, fails the test."""
    contexts, faults = [], []

    def open_page(url, name=None, locale="en-US"):
        contexts.append(browser.new_context(locale=locale))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        page.goto(url)
        if name:
            page.fill("#name", name)
            page.click("#start")
            expect(page.locator("#workbench")).to_be_visible()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
