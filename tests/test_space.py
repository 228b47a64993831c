"""The Space, started with `python app.py` and used in a real Chromium."""

import ast
import csv
import gzip
import os
import re
import shutil
import socket
import subprocess
import sys
import time

import pytest
from support import ROOT

pytest.importorskip("gradio", reason="needs the app extra")
playwright = pytest.importorskip("playwright.sync_api", reason="needs the browser extra")
expect = playwright.expect
expect.set_options(timeout=60_000)

HOSTILE = "<img src=x onerror=alert(1)> ${alert(2)} {{x}} `'); print(\"\\"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "GRADIO_SERVER_NAME": "127.0.0.1",
        "GRADIO_SERVER_PORT": str(port),
        "GRADIO_TEMP_DIR": str(tmp_path_factory.mktemp("gradio")),
    }
    with subprocess.Popen([sys.executable, "app.py"], cwd=ROOT, env=os.environ | settings) as app:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if app.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            assert app.poll() is None
            yield f"http://127.0.0.1:{port}"
        finally:
            app.terminate()


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH, or its path in CHROMIUM")
    loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=[loopback_only])


@pytest.fixture
def visit(browser, address):
    pages, dialogs = [], []

    def open_page(**settings):
        pages.append(page := browser.new_page(**settings))
        page.set_default_timeout(60_000)
        page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        page.wait_for_selector("#call .cm-line")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert dialogs == []


def figures(page, report="#summary"):
    return expect(page.locator(f"{report} .card dt + dd"))


def choose(page, label, value):
    page.get_by_label(label, exact=True).filter(visible=True).click()
    page.get_by_role("option", name=value, exact=True).click()
    expect(page.get_by_role("option")).to_have_count(0)  # The list fades out.


def file_tab(page):
    page.get_by_role("tab", name="Score a file").click()
    return page


def upload(page, slot, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator(f"#{slot} input[type=file]").set_input_files(file)
    page.wait_for_selector(f"#{slot} .file-preview")


def score(page):
    page.get_by_role("button", name="Score", exact=True).click()
    return page.locator("#file-report")


def test_opens_on_an_explained_example(visit):
    page = visit(viewport={"width": 390, "height": 800}, color_scheme="dark")
    figures(page).to_have_text(["0.0", "57.1", "50.0", "66.7"])
    expect(page.locator(".tokens .extra")).to_have_text(["scottish", "inventor"])
    expect(page.locator(".tokens .missing")).to_have_text(["graham"])
    expect(page.locator("#steps tr").last).to_contain_text("scottish inventor alexander bell")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("tab", name="About").click()
    expect(page.locator("#about")).to_contain_text("evaluate.load")
    expect(page.locator("#about")).not_to_contain_text("sdk_version")


def test_examples_and_controls(visit):
    page = visit()
    for name, expected in [
        ("A paraphrase", ["0.0"] * 4),
        ("A reasoning trace", ["100.0"] * 4),
        ("Chinese", ["0.0", "80.0", "66.7", "100.0"]),
        ("equates 2.5 and 25", ["100.0"] * 4),
    ]:
        page.get_by_role("button", name=name).click()
        figures(page).to_have_text(expected)
    expect(page.locator("#presets tr", has_text="robust")).to_contain_text("0.050.0")

    page.get_by_label("Prediction", exact=True).fill("Die KM")
    page.get_by_label("References, one a line").fill("km")
    choose(page, "Preset", "mlqa")
    expect(page.get_by_label("Language").first).to_be_enabled()
    choose(page, "Language", "de")
    figures(page).to_have_text(["100.0"] * 4)
    page.get_by_label("Lowercase").first.uncheck()
    figures(page).to_have_text(["0.0"] * 4)
    expect(page.locator("#call")).to_contain_text("lowercase=False")
    choose(page, "Preset", "drop")
    figures(page).to_have_text(["0.0", "0.0", "n/a", "n/a"])
    page.get_by_label("References, one a line").fill("")
    expect(page.locator("#summary")).to_contain_text("Type a reference")


def test_text_stays_text_and_the_copied_call_gives_the_score(visit, metric):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label("Prediction", exact=True).fill(HOSTILE + " Bell")
    expect(page.locator("#steps")).to_contain_text(HOSTILE)
    expect(page.locator(".report img")).to_have_count(0)
    expect(page.locator("#call")).to_contain_text("onerror")
    page.locator("#call").get_by_role("button", name="Copy").click()
    _, _, call, _ = ast.parse(page.evaluate("navigator.clipboard.readText()")).body
    keywords = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.value.keywords}
    assert keywords["predictions"] == [HOSTILE + " Bell"]
    figures(page).to_have_text([f"{value:.1f}" for value in metric.compute(**keywords).values()])


def test_score_an_upload(visit):
    page = file_tab(visit())
    rows = "guess,<b>truth</b>\nOslo,Oslo\n=x y,x y z\n<img src=x onerror=alert(1)>,${alert(2)}"
    upload(page, "gold", "rows.csv", rows.encode())
    expect(score(page)).to_contain_text("'guess', '<b>truth</b>'. Choose with the column menus")
    choose(page, "Prediction column", "guess")
    choose(page, "Reference column", "<b>truth</b>")
    report = score(page)
    figures(page, "#file-report").to_have_text(["33.3", "60.0", "3"])
    expect(report).to_contain_text("95%: 6.1 to 79.2")
    expect(report).to_contain_text("preset:squad")
    expect(report.locator(".histogram li > :last-child")).to_have_text(list("10000000101"))
    expect(report.locator(".worst tbody tr").first).to_contain_text("alert(1)>${alert(2)}")
    with page.expect_download() as download:
        page.get_by_text("Download each row's scores").click()
    written = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert [(row["prediction"], row["f1"]) for row in written[:2]] == [
        ("Oslo", "100.0"),
        ("'=x y", "80.0"),
    ]


def test_compare_two_uploads(visit):
    page = file_tab(visit())
    for slot, line in (("gold", b"x\n"), ("first", b"y\n"), ("second", b"x\n")):
        upload(page, slot, f"{slot}.txt", line * 6)
    report = score(page)
    expect(report).to_contain_text("Difference+100.0+100.0")
    expect(report).to_contain_text("p-value0.0310.031")


@pytest.mark.parametrize(
    ("row", "count", "message"),
    [(b"x" * 999 + b",x\n", 51_000, "more than 50 MB"), (b"x,x\n", 500_001, "500,000 rows")],
    ids=["size", "rows"],
)
def test_limits(visit, row, count, message):
    page = file_tab(visit())
    upload(page, "gold", "rows.csv.gz", gzip.compress(b"output,answer\n" + row * count))
    expect(score(page).get_by_role("alert")).to_contain_text(message)


def test_twenty_visitors_each_get_their_own_result(visit):
    pages = [file_tab(visit()) for _ in range(20)]
    for right, page in enumerate(pages):
        rows = "x,x\n" * right + "x,y\n" * (20 - right)
        page.get_by_label("Or paste rows").fill("output,answer\n" + rows)
    moment = time.time() * 1000 + 4000
    for page in pages:
        button = page.get_by_role("button", name="Score", exact=True)
        button.evaluate("(it, moment) => setTimeout(() => it.click(), moment - Date.now())", moment)
    for right, page in enumerate(pages):
        figures(page, "#file-report").to_have_text([f"{5 * right}.0"] * 2 + ["20"])


def test_the_space_pins_the_gradio_that_is_tested():
    import gradio

    pinned = re.search(r"sdk_version: (\S+)", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert pinned[1] == gradio.__version__
