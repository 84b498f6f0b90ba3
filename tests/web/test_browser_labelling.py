"""Labelling in a real browser, alone and as a team."""

import re
import threading

import pytest
from web.browsing import answers, article_path, chromium_only, delay_next_step, expect, press, shown

from vnfake import labelling
from vnfake.ingest.sources import import_sources
from vnfake.progress import track
from vnfake.web import work


def test_a_name_is_asked_for_once_and_always_shown(visit, desk):
    page = visit("/label")
    expect(page.locator("dialog input")).to_be_focused()
    page.keyboard.type("Frieda 1\n")  # letters typed in the name are no answers
    (first,) = press(page, "f")  # and the next letter is not typed into the name
    assert answers(desk) == [(first, "fake", "Frieda 1")]
    for path in ("/", "/search", article_path(first), "/label"):
        page.goto(path)
        expect(page.locator("#person")).to_have_text("Frieda 1")
        expect(page.locator("dialog")).to_be_hidden()

    stranger = visit(article_path(first))
    expect(stranger.locator("[data-label]")).to_have_count(0)
    stranger.click("#answer [data-ask-name]")
    stranger.keyboard.type("frieda 1\n")
    expect(stranger.locator("#answer")).to_contain_text("You answer as Frieda 1")


def test_two_people_get_articles_of_their_own(visit, desk):
    desk.post("/api/team", json={"asked_twice": 0})
    lan, minh = visit("/label", name="Lan"), visit("/label", name="Minh")
    ids = [id_ for _ in range(3) for id_ in press(lan, "f") + press(minh, "r")]
    assert len({*ids, shown(lan), shown(minh)}) == 8


def test_a_disagreement_is_a_dispute_that_both_see_and_one_settles(visit, desk):
    lan = visit("/label", name="Lan")
    lan.select_option("#share select", "1")
    expect(lan.locator("#share [selected]")).to_have_text("100%")
    first, second = press(lan, "ff")
    minh = visit("/label", name="Minh")
    expect(minh.locator("#round .badge")).to_have_text("Asked twice on purpose")
    assert press(minh, "fr") == [first, second]
    expect(minh.locator(".remark")).to_contain_text("now disputed")
    for page in (lan, minh):  # Lan has done nothing since
        expect(page.locator("#disputes .given")).to_contain_text(
            re.compile("Fake Lan.*Real Minh", re.S)
        )
        expect(page.locator("#agreement")).to_contain_text("agreed on 1 of 2 (50%)")

    minh.click("#disputes a")
    minh.click("text=Settle as real")
    expect(minh.locator("#standing .badge")).to_have_text("Real")
    expect(lan.locator("#disputes")).to_be_hidden()
    expect(lan.locator("#recent li").first.locator(".badge")).to_have_text(["Fake", "Real"])
    expect(lan.locator("#agreement")).to_contain_text("1 of 2")


def test_undo_takes_back_ones_own_answer_after_a_colleagues(visit, desk):
    lan = visit("/label", name="Lan")
    (id_,) = press(lan, "f")
    minh = visit(article_path(id_), name="Minh")
    expect(minh.locator("[data-undo]")).to_have_count(0)
    minh.click("[data-label=real]")
    expect(minh.locator("#standing .badge")).to_have_text("Disputed")
    press(lan, "zz")
    assert (answers(desk), shown(lan)) == ([(id_, "real", "Minh")], id_)
    expect(minh.locator("#standing .badge")).to_have_text("Real")


def test_the_round_survives_a_reload_a_language_and_back(visit, desk):
    page = visit("/label", name="Lan")
    a, b, c = press(page, "fsr")
    current = shown(page)
    page.reload()
    page.click("text=Tiếng Việt")
    page.locator("#recent a").first.click()
    expect(page.locator("article")).to_have_attribute("data-id", c)
    page.go_back()
    assert shown(page) == current
    expect(page.locator("#recent li .badge")).to_have_text(["Tin thật", "Tin giả"])
    expect(page.locator(".steps")).to_have_text(re.compile(r"G\s*–\s*T"))
    assert [*press(page, "zzz"), shown(page)] == [current, c, b, a]
    assert answers(desk) == []


def test_an_old_tab_cannot_overwrite_an_answer(visit, desk):
    old, new = visit("/label", name="Lan"), visit("/label", name="Lan")
    assert press(new, "f") == press(old, "r")
    expect(old.locator(".remark")).to_contain_text("already answered")
    assert [label for _, label, _ in answers(desk)] == ["fake"]

    (latest,) = press(new, "r")
    expect(old.locator("#recent li")).to_have_count(2)
    press(old, "z")
    assert (shown(old), [label for _, label, _ in answers(desk)]) == (latest, ["fake"])


def test_an_open_tab_does_not_change_the_language_back(visit):
    old = visit("/search", lang="vi")
    new = old.context.new_page()
    new.goto("/search?lang=en")
    old.evaluate("async () => { await (await import('/static/common.js')).request('/activity'); }")
    new.goto("/search")
    expect(new.locator("h1")).to_have_text("Search the corpus")


def test_an_answer_never_goes_to_a_text_that_took_the_id_meanwhile(visit, start, trained, tmp_path):
    def import_post(text):
        (tmp_path / "posts.csv").write_text(f"id,text\na,Chợ phiên\nb,Mưa lũ\nc,{text}", "utf-8")
        import_sources(trained, tmp_path / "posts.csv")

    import_post("Cầu mới đã thông xe")
    for by, label in (("Minh", "fake"), ("Hoa", "real")):  # a dispute comes first in a round
        labelling.record(trained, "c", label, by=by, overrule=False)
    server = start(trained)
    round_, article = (visit(at, server=server, name="Lan") for at in ("/label", article_path("c")))
    assert shown(round_) == "c"
    import_post("Cầu mới đã sập")
    press(round_, "r")
    expect(round_.locator(".remark")).to_contain_text("nothing was recorded")
    article.click("[data-label=real]")
    expect(article.locator("#alert")).to_contain_text("belongs to another text")
    assert "Lan" not in [by for _, _, by in answers(server)]


def test_a_double_click_is_one_press(visit, desk):
    page = visit("/label", name="Lan")
    press(page, "rr")
    for step, count in (("fake", 3), ("undo", 2)):
        box = page.locator(f".answers [data-step={step}]").bounding_box()
        page.mouse.dblclick(box["x"] + 20, box["y"] + 20, delay=60)
        expect(page.locator("button:focus")).to_have_count(0)  # else Enter would press it
        shown(page)
        assert len(answers(desk)) == count


def test_a_double_tap_is_one_press_however_quick_the_save(visit, desk):
    page = visit("/label", name="Lan", width=390)
    shown(page)
    page.evaluate("""async () => {
        const tap = (timeStamp) => {
            const click = new MouseEvent("click", { bubbles: true, detail: 1 });
            Object.defineProperty(click, "timeStamp", { value: timeStamp });
            document.querySelector("[data-step=fake]").dispatchEvent(click);
            return new Promise((saved) => addEventListener("redrawn", () => setTimeout(saved)));
        };
        await tap(1000);
        tap(1250);
    }""")
    shown(page)
    assert len(answers(desk)) == 1


@pytest.mark.parametrize("fails", [False, True])
def test_undo_waits_for_a_slow_save(visit, desk, fails):
    page = visit("/label", name="Lan")
    (first,) = press(page, "r")
    second = shown(page)
    delay_next_step(page)
    page.keyboard.type("ffz")  # the second F is about an article that nobody has seen
    page.evaluate("(fails) => release(fails)", fails)
    assert (shown(page), answers(desk)) == (second, [(first, "real", "Lan")])
    expect(page.locator("#alert")).to_be_visible(visible=fails)
    history = desk.get("/api/article", params={"id": second}).json()["history"]
    assert [event["label"] for event in history] == ([] if fails else ["fake", None])


def test_the_keys_survive_an_input_method_and_digits_work(visit, desk):
    page = visit("/label", name="Lan")

    def compose(selector, key, code, text):
        shown(page)
        target = page.locator(selector)
        target.dispatch_event("compositionstart")
        target.dispatch_event("keydown", {"key": key, "code": code, "isComposing": True})
        target.dispatch_event("compositionupdate", {"data": text})
        target.dispatch_event("compositionend", {"data": text})

    compose("body", "Process", "KeyF", "f")
    compose("body", "ả", "KeyR", "ả")
    compose("body", "Process", "KeyS", "á")
    compose("body", "Process", "KeyZ", "a")
    press(page, "21134")
    assert [label for _, label, _ in answers(desk)] == ["fake", "real", "real", "fake", "fake"]
    expect(page.locator(".steps .skipped")).to_have_count(0)
    page.click("#person")
    compose("dialog input", "Process", "KeyF", "Hà")
    assert len(answers(desk)) == 5


@chromium_only
def test_a_name_is_typed_with_an_input_method(visit, desk):
    page = visit("/label")
    expect(page.locator("dialog input")).to_be_focused()
    method = page.context.new_cdp_session(page)
    for text in ("H", "Ha", "Hà"):
        method.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": 2, "selectionEnd": 2}
        )
    method.send("Input.insertText", {"text": "Hà"})
    page.keyboard.press("Enter")
    assert [(*press(page, "f"), "fake", "Hà")] == answers(desk)


def test_labelling_goes_on_during_training_and_every_tab_follows_it(visit, desk, monkeypatch):
    may_end = threading.Event()

    def train(_):
        with track("Training", 8) as advance:
            advance(3)
            may_end.wait(60)

    monkeypatch.setitem(work.BY_KIND, "train", train)
    page, other = visit("/label", name="Lan"), visit("/search")
    press(page, ["s", "Enter"])
    for tab in (page, other):
        expect(tab.locator("#activity")).to_contain_text(
            re.compile(r"Training the model.*3 / 8", re.S)
        )
    press(page, "fr")
    reading = shown(page)
    may_end.set()
    for tab in (page, other):
        expect(tab.locator("#activity")).to_contain_text("Training has ended")
    assert (shown(page), len(answers(desk))) == (reading, 2)
    expect(page.locator(".steps .skipped")).to_have_count(1)
    page.evaluate("() => { Date.now = () => Infinity; }")
    press(page, "f")
    expect(page.locator("#activity")).to_be_hidden()
