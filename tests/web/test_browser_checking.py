"""Checking and searching in a real browser."""

import json
import re
import threading
from http.server import ThreadingHTTPServer

import pytest
from certificates import trusted_context
from web.browsing import (
    check,
    chromium_only,
    expect,
)

from vnfake.crawl.policy import Policy
from vnfake.ingest.sources import import_sources


def test_a_check_has_three_parts_and_a_write_up(visit, desk):
    text = desk.get("/api/article?id=sample-051").json()["text"].replace("1.200", "12.000")
    page = visit(lang="vi", name="Lan")
    check(page, text)
    parts = page.locator(".result > :first-child > section")
    expect(parts.nth(0)).to_contain_text("Biến thể của một bài trong kho")
    expect(parts.nth(0).locator("ins")).to_have_text("với hơn 12.000 vận động")
    expect(parts.nth(1).locator(".change")).to_contain_text("nguồn ghi “1.200 vận”")
    expect(parts.nth(2)).to_contain_text("chỉ để tham khảo")
    expect(page.locator("#result")).not_to_contain_text("Có lối viết giống tin thật")

    page.click("#edit")
    check(
        page, "Ai nhắn tin sau nửa đêm sẽ bị công an phạt mười triệu đồng và tịch thu điện thoại!"
    )
    page.evaluate(
        "() => { navigator.clipboard.writeText = async (text) => (window.copied = text); }"
    )
    page.click("#copy")
    copied = page.evaluate("copied")
    assert "(kiemchung.example, 04/04/2022, Bài kiểm chứng)\nhttps://kiemchung.example/" in copied
    assert re.search("\n“.*Mạng xã hội lan truyền tin ai nhắn tin.*”\n", copied)
    assert re.search(r"\n\d\d/\d\d/\d{4} \d\d:\d\d · Lan\n", copied)


@chromium_only
def test_a_result_is_printed_as_its_write_up(visit, rumour):
    page = visit()
    check(page, rumour)
    page.emulate_media(media="print")
    assert page.inner_text("body").strip() == page.inner_text("#write-up").strip()
    assert rumour in page.inner_text("body")


def test_a_result_is_left_by_the_tab_the_logo_and_edit(visit, rumour):
    page = visit()
    for link in (".tabs a >> nth=0", ".brand"):
        check(page, rumour)
        page.click(link)
        expect(page.locator("#text")).to_be_visible()
        expect(page.locator("#text")).to_have_value("")
    check(page, rumour)
    expect(page.locator(".reading h3")).to_have_text("Reads like fake news")
    page.click("text=Tiếng Việt")
    expect(page.locator(".reading h3")).to_have_text("Có lối viết giống tin giả")
    page.reload()
    page.click("#edit")
    expect(page.locator("#text")).to_have_value(rumour)
    page.fill("#text", "Bản nháp")
    page.click("text=English")
    expect(page.locator("#ask button")).to_have_text("Check")
    expect(page.locator("#text")).to_have_value("Bản nháp")


def test_back_shows_todays_labels_and_that_the_model_is_behind(visit, desk, rumour):
    page = visit(name="Lan")
    check(page, rumour)
    expect(page.locator("#result [data-need]")).to_have_count(0)
    neighbor = page.locator(".neighbors > li", has=page.locator(".badge.fake")).first
    title = neighbor.locator(".title").inner_text()
    neighbor.locator(".title").click()
    id_ = page.get_attribute("article", "data-id")
    for by, label in (("Minh", "fake"), ("Hoa", "real")):
        desk.post("/api/labels", json={"id": id_, "label": label, "by": by})
    page.go_back()
    expect(page.locator(".neighbors > li", has_text=title).locator(".badge")).to_have_text(
        "Disputed"
    )
    expect(page.locator("#result [data-need]")).to_contain_text("1 label changed")


def test_only_judged_text_is_marked_and_in_whole_words(visit, rumour):
    page = visit()
    check(page, "Chia sẻ ngay bài thuốc bí mật!")
    expect(page.locator(".reading")).to_contain_text("shorter than the labelled texts")
    expect(page.locator("#result :is(mark, .gauge, .bars)")).to_have_count(0)
    page.click("#edit")
    check(page, rumour)
    expect(page.locator(".bars")).to_be_visible()
    marks = page.locator(".checked mark").all_inner_texts()
    assert marks
    for first, second in (("chia", "sẻ"), ("bí", "mật"), ("tiểu", "đường")):
        assert all((first in mark.lower().split()) == (second in mark.split()) for mark in marks)


@pytest.fixture
def https_site(site_handler, tmp_path, monkeypatch):
    """A news site on loopback with a trusted certificate: its host, and the paths asked for."""
    context, asked = trusted_context("localhost", tmp_path, monkeypatch), []
    with ThreadingHTTPServer(("127.0.0.1", 0), site_handler(asked)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"localhost:{server.server_port}", asked
        server.shutdown()


def test_a_link_among_words_is_offered_and_read_over_https(visit, start, desk, https_site, rumour):
    host, asked = https_site
    server = start(desk.workspace, Policy(delay=0).trusting([f"https://{host}"]))
    page = visit(server=server, lang="vi")
    for typed in (f"Xem này https://{host}/tin.", f"{host}/tin"):
        asked.clear()
        check(page, typed)
        expect(page.locator(".result")).to_have_count(0)
        assert asked == []
        page.click(f"text=Đọc https://{host}/tin")
        expect(page.locator(".checked")).to_contain_text(rumour)
        page.goto("/")
    page.fill("#text", f"https://{host}/gone")
    page.click("#ask button")
    expect(page.locator("#alert")).to_contain_text("trang không tồn tại (HTTP 404)")


def test_search_keeps_to_spelling_quotes_addresses_and_its_query(visit, start, workspace, tmp_path):
    rows = [{"text": f"Ứng viên số {n} gửi thư ủng hộ."} for n in range(39)]
    rows += [{"text": "Thuốc chữa ung thư.", "url": "https://www.bao.example/tin-1.html"}]
    rows += [{"text": "Ông ung dung đọc thư."}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    import_sources(workspace, tmp_path / "rows.jsonl")
    page = visit("/search", server=start(workspace))
    for query, found in [
        ("ung thư", "1–2 of 2"),
        ("“ung thu”", "1–1 of 1"),
        ("bao.example/tin-1.html?fbclid=7", "1–1 of 1"),
        ("ung thu", "1–20 of 41"),
    ]:
        page.fill("[name=q]", query)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.locator("h3")).to_have_text(found)
    page.click("[rel=next]")
    expect(page.locator("h3")).to_have_text("21–40 of 41")
    page.go_back()
    expect(page.locator("h3")).to_have_text("1–20 of 41")
    page.go_back()
    expect(page.locator("[name=q]")).to_have_value("bao.example/tin-1.html?fbclid=7")
