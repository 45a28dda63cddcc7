import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.shared import require

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    require(path, "needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report from a file. The test fails if it logs an error, or asks for anything else."""
    page, file, trouble = browser.new_page(), tmp_path / "report.html", []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))

    def open_report(html):
        file.write_text(html, encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_report
    page.close()
    assert trouble == []
