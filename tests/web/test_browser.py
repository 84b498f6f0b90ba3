"""The page in headless Chromium. Each test also fails on a script error or an outside request."""

import shutil
from urllib.parse import urlencode

import pytest

from vnfake import labelling

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 90_000  # ms; the first check may have to compile kernels


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def visit(browser, start):
    contexts, faults = [], []

    def run(workspace, path="/", *, locale="en", width=1200):
        base = str(start(workspace).base_url)
        size = {"width": width, "height": 800}
        contexts.append(browser.new_context(base_url=base, locale=locale, viewport=size))
        contexts[-1].set_default_timeout(PATIENCE)
        page = contexts[-1].new_page()
        page.route(
            lambda url: not url.startswith(f"{base}/"),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.goto(path)
        return page

    yield run
    for context in contexts:
        context.close()
    assert faults == []


def check(page, text):
    page.fill("#text", text)
    page.keyboard.press("Control+Enter")


def test_a_check_shows_its_evidence_side_by_side(visit, trained, rumour):
    page = visit(trained)
    check(page, rumour)
    expect(page.locator(".verdict h2")).to_have_text("Reads like fake news")
    expect(page.locator(".verdict")).to_contain_text("It is not a fact check.")
    expect(page.locator(".neighbors > li")).to_have_count(5)
    expect(page.locator(".neighbors .chips").first).to_contain_text("tiểu đường")
    mark, neighbors = (page.locator(s).first.bounding_box() for s in ("mark.fake", ".neighbors"))
    assert mark["x"] + mark["width"] < neighbors["x"] and mark["y"] > neighbors["y"]

    page.click("text=Tiếng Việt")
    expect(page.locator(".verdict h2")).to_have_text("Có lối viết giống tin giả")
    page.locator(".neighbors .title").first.click()
    expect(page.locator(".around h3")).to_have_text("Vùng lân cận trong đồ thị")
    page.go_back()
    page.click("#again")
    expect(page.locator("#text")).to_have_value(rumour)

    check(page, "Tin ngắn quá.")
    expect(page.locator(".verdict")).to_contain_text("ngắn hơn")
    expect(page.locator(".gauge")).to_have_count(0)
    page.click("#again")
    check(page, page.url)  # the server's own address is a private one
    expect(page.locator("#alert")).to_contain_text("private address")


def test_a_check_leads_with_the_known_story_and_its_passage(visit, trained):
    with trained.corpus() as corpus:
        edited = corpus.article("sample-051").text.replace("1.200", "12.000")
    page = visit(trained, locale="vi")
    check(page, edited)
    first = page.locator("#result > section").first
    expect(first).to_contain_text("Bản sửa của một bài đã biết")
    expect(first.locator("ins")).to_have_text("với hơn 12.000 vận động")
    expect(page.locator(".passages .change")).to_contain_text("nguồn ghi “1.200 vận”")
    expect(page.locator("#result")).not_to_contain_text("Có lối viết giống tin thật")


def test_the_queue_is_worked_by_keyboard_and_retrained(visit, trained):
    a, b, c, *_ = (s.id for s in labelling.suggest(trained))
    page = visit(trained, "/label")
    page.fill("#person", "")
    page.keyboard.type("Frieda\n")  # letters typed in the name are not answers
    for key, then in (("f", b), ("f", c), ("z", b), ("s", c)):
        page.keyboard.press(key)
        expect(page.locator("article:visible")).to_have_attribute("data-id", then)
    page.keyboard.press("r")
    expect(page.locator("#count-real")).to_have_text("43")
    given = [(x.id, x.label, x.by) for x in labelling.history(trained)]
    assert given == [(a, "fake", "Frieda"), (c, "real", "Frieda")]
    expect(page.locator("[data-model=due]")).to_be_visible()

    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("[data-model=current]")).to_be_visible()
    expect(page.locator("article")).to_have_count(13)  # of 16, less two labelled and one skipped
    expect(page.locator("#person")).to_have_value("Frieda")


def test_an_answer_that_was_not_saved_stays_on_the_screen(visit, trained):
    page = visit(trained, "/label")
    first = page.locator("article:visible").get_attribute("data-id")
    page.route("**/api/labels", lambda route: route.abort())
    page.keyboard.press("f")
    expect(page.locator("#alert")).to_contain_text("not saved")
    expect(page.locator("article:visible")).to_have_attribute("data-id", first)


def test_search_leads_to_an_article_its_label_and_its_neighbours(visit, trained):
    page = visit(trained, "/search", locale="vi")
    page.fill("[name=q]", "chuong co tu ngan")
    page.keyboard.press("Enter")
    page.locator("mark", has_text="Chuông").first.click()
    expect(page.locator("h1")).to_have_text("Chuông cổ tự ngân báo điềm phát tài")
    expect(page.locator(".verdict")).to_be_visible()
    page.click("[data-label=fake]")
    expect(page.locator("article .badge")).to_have_text("Tin giả")
    expect(page.locator(".verdict")).to_have_count(0)
    page.click("text=Hoàn tác")
    expect(page.locator("article .badge")).to_have_text("Chưa có nhãn")
    nearest = page.locator(".ring a").first.inner_text()
    page.locator(".graph .ring-1").first.click()
    expect(page.locator("h1")).to_have_text(nearest)


def test_markup_stays_text_and_every_page_fits_a_phone(visit, odd):
    workspace, article = odd
    page = visit(workspace, locale="vi", width=340)
    check(page, f"{article['title']} {article['text']} {'dài' * 80}")
    searched, opened = urlencode({"q": article["title"]}), urlencode({"id": article["id"]})
    for path in (None, f"/search?{searched}", f"/article?{opened}", "/label"):
        if path:
            page.goto(path)
        expect(page.locator("main")).to_contain_text(article["title"])
        assert page.locator("main :is(script, img, b, i, [href^=javascript])").count() == 0
        assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 340]


def test_the_report_is_shown_but_cannot_run_scripts(visit, trained):
    page = visit(trained, "/report")
    expect(page.locator(".notice")).to_contain_text("vnfake evaluate")
    report = "<style>h1 {color: red}</style><h1>Scores</h1><script>document.write('ran')</script>"
    (trained.path / "report.html").write_text(report)
    page.reload()
    inside = page.frame_locator("iframe")
    expect(inside.locator("h1")).to_have_css("color", "rgb(255, 0, 0)")
    assert inside.locator("body").inner_text() == "Scores"
