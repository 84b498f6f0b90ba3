"""The page in a real browser: from an empty workspace on, its notices, and its layout."""

import json
import re
from pathlib import Path
from urllib.parse import urlencode

import pytest
from conftest import SAMPLE
from web.browsing import (
    IS_FIREFOX,
    article_path,
    check,
    expect,
)

from vnfake import labelling

FAULTS_OF_LAYOUT = Path(__file__).with_name("layout.js").read_text()


def test_an_empty_workspace_gets_to_a_ranked_list_with_no_terminal(
    visit, start, workspace, tmp_path
):
    rows = [json.loads(line) for line in SAMPLE.read_text("utf-8").splitlines()]
    numbers = {"fake": "1", "real": "0", None: ""}
    lines = [f"{row['text']}\t{numbers[row.get('label')]}" for row in rows[::2]]
    (tmp_path / "tin đồn.tsv").write_text("\n".join(["nội dung\tnhãn", *lines]), "utf-8")
    server = start(workspace)
    page = visit(server=server, lang="vi")
    expect(page.locator("h1")).to_have_text("Bắt đầu với các bài viết của bạn")
    page.set_input_files("[type=file]", tmp_path / "tin đồn.tsv")
    page.click("#upload button")
    expect(page.locator(".failure")).to_contain_text("“Giá trị ứng với tin giả”")
    assert not re.search(r"--|uploads|\bthe\b", page.inner_text(".failure"))
    page.fill("[name=fake_value]", "1")
    page.keyboard.press("Enter")
    expect(page.locator(".outcome")).to_contain_text("Bài mới: 50")
    expect(page.locator("[name=fake_value]")).to_have_value("")  # the next file has its own

    other = visit(server=server)
    expect(other.locator("[data-need]")).to_contain_text("There are labels to learn from")
    check(other, rows[0]["text"])
    expect(other.locator(".known")).to_contain_text("This text is in the corpus, labelled real.")
    expect(other.locator(".reading")).to_contain_text("there is no score")

    page.click("[data-job=graph]")
    expect(page.locator("#next")).to_contain_text("Đồ thị đã được cập nhật.")
    page.click("[data-job=train]")
    expect(other.locator(".gauge")).to_be_visible()
    page.click("text=Xem hoặc tải về")
    unlabelled = sum(not row.get("label") for row in rows[::2])
    expect(page.locator("#ranking li")).to_have_count(unlabelled)
    if not IS_FIREFOX:  # whose downloads Playwright does not see
        with page.expect_download() as download:
            page.click("text=Tải về CSV")
        assert download.value.suggested_filename == "ranking.csv"
    first = server.get("/api/ranking.csv").text.splitlines()[1]
    assert page.inner_text("#ranking .title >> nth=0")[:40] in first


def test_a_notice_names_the_real_cause(visit, start, trained, tmp_path):
    for run in trained.runs_folder.glob("*.npz"):
        run.unlink()
    page = visit("/label", server=start(trained), name="Lan")
    expect(page.locator("[data-need]")).to_contain_text("no model has been trained yet")
    with trained.corpus() as corpus:
        fakes = [(one.id, "real") for one in corpus.articles() if one.label == "fake"]
    labelling.record_all(trained, fakes)
    expect(page.locator("[data-need]")).to_contain_text("No article is labelled fake")
    trained.graph_file.write_bytes(b"damaged")
    page.reload()
    expect(page.locator("[data-need]")).to_contain_text("The graph's file is damaged")
    expect(page.locator("body")).not_to_contain_text("vnfake label")


def test_times_are_local_and_errors_are_vietnamese(visit, desk, monkeypatch):
    monkeypatch.setattr("vnfake.store.labels.now", lambda: "2024-03-09T18:30:00+00:00")
    desk.post("/api/labels", json={"id": "sample-001", "label": "real", "by": "Lan"})
    page = visit(article_path("sample-001"), lang="vi", timezone_id="Asia/Ho_Chi_Minh")
    expect(page.locator(".history time").last).to_have_text("10/03/2024 01:30")
    page.goto(article_path("nobody"))
    expect(page.locator(".lead")).to_contain_text("Không có bài nào mang mã")
    page.goto("/")
    page.fill("#text", f"{desk.base_url}/tin")
    page.click("#ask button")
    expect(page.locator("#alert")).to_contain_text("địa chỉ trong mạng nội bộ")


def test_the_report_is_made_shown_and_outdated(visit, desk, monkeypatch):
    from vnfake.evaluation import report

    small = report.Plan(models=("svm",), labeled=(0.5,), seeds=2)
    monkeypatch.setattr(report, "Plan", lambda: small)
    page = visit("/report", lang="vi")
    page.click("[data-job=evaluate]")
    expect(page.locator("#activity")).to_contain_text("Đã có báo cáo.")
    expect(page.locator("iframe[sandbox='']")).to_be_visible()
    expect(page.locator("[data-job=evaluate]")).to_have_count(0)
    address = page.get_attribute("iframe", "src")
    fresh = desk.get(address)
    assert 'lang="vi"' in fresh.text and "sandbox" in fresh.headers["content-security-policy"]
    desk.post("/api/labels", json={"id": "sample-001", "label": "fake"})
    expect(page.locator("[data-job=evaluate]")).to_be_visible()
    assert f"<code>vnfake --dir {desk.workspace.path} evaluate</code>" in desk.get(address).text


def test_a_saved_model_is_served_alone(visit, start, trained, cli, tmp_path, rumour):
    cli("save-model", tmp_path / "model")
    page = visit(server=start(tmp_path / "model"))
    check(page, rumour)
    expect(page.locator(".reading h3")).to_have_text("Reads like fake news")
    expect(page.locator(".neighbors > li")).to_have_count(5)
    expect(page.locator(".tabs, #person, .known, [href^='/article']")).to_have_count(0)


@pytest.mark.parametrize(
    ("width", "text_size", "font", "scheme"),
    [(320, "100%", "DejaVu Sans", "light"), (390, "200%", "", "dark")],
)
def test_markup_stays_text_and_every_page_fits_a_phone(
    visit, desk, odd, width, text_size, font, scheme
):
    """DejaVu Sans is a wide font that machines without Noto fall back on."""
    for by, label in (("Minh", "fake"), ("Hoa", "real")):
        desk.post("/api/labels", json={"id": "sample-001", "label": label, "by": by})
    page = visit(lang="vi", name=f"Nguyen%20{'Lan' * 20}", width=width)
    check(page, f"{odd['title']} {odd['text']} {'dài' * 30} bao.example/{'a' * 80}")
    searched = f"/search?{urlencode({'q': 'thầy lang'})}"
    for path in (
        None,
        searched,
        article_path(odd["id"]),
        "/ranking",
        "/label",
        "/",
        "/data",
        "/report",
    ):
        if path:
            page.goto(path)
        if path in (None, searched, article_path(odd["id"])):
            expect(page.locator("main")).to_contain_text(odd["source"])
        assert page.locator("main :is(script, img, b, i, [href^=javascript])").count() == 0
        assert page.evaluate(FAULTS_OF_LAYOUT, [text_size, font, scheme]) == [], path
        expect(page.locator("#person")).to_be_in_viewport()


def test_labels_are_told_apart_without_colour(visit, desk, rumour):
    page = visit(article_path("sample-001"))
    expect(page.locator(".ring > li .badge")).to_have_count(page.locator(".graph .ring-1").count())
    assert page.locator(".graph .fake rect").count() == page.locator(".graph .fake").count()
    assert page.locator(".graph .real circle").count() == page.locator(".graph .real").count() > 0
    nearest = page.locator(".ring a").first.inner_text()
    page.locator(".graph .ring-1").first.click()
    expect(page.locator("h1")).to_have_text(nearest)
    page.goto("/")
    check(page, rumour)
    expect(page.locator("mark.fake").first).to_have_css("text-decoration-style", "wavy")
    expect(page.locator("mark.real").first).to_have_css("text-decoration-style", "solid")
