"""Sites that misbehave or change, and crawls that are stopped."""

import asyncio
import json
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest
from crawl.mimic import BLOG_PROFILE, Blog, page

from vnfake.crawl import run
from vnfake.crawl.history import CrawlHistory
from vnfake.crawl.options import CrawlOptions
from vnfake.crawl.policy import browser_identity

SPORT = ("--site", "vnexpress", "--topic", "sport")


def test_each_outcome_is_counted_and_only_failures_are_fetched_again(crawl, vnexpress):
    path = vnexpress.path
    vnexpress.routes = {
        "/robots.txt": f"User-agent: *\nDisallow: {path(12)}",
        path(0): (404, {}, ""),
        path(2): (500, {}, ""),
        path(4): lambda request: request.send(200, {"Content-Length": 9999}, "<html>"),
        path(6): (302, {"Location": path(6)}, ""),
        path(8): (301, {"Location": "/"}, ""),
        path(10): "<html><body class=page-short><h1 class=title-detail>Clip</h1></body></html>",
        path(14): page("", "<form><input type=password></form>"),
        path(16): "%PDF-1.7",
    }
    skipped = {
        "gone (HTTP 404)": 1,
        "redirected to the home page": 1,
        "video page": 1,
        "refused by robots.txt": 1,
        "login page": 1,
        "not a web page": 1,
    }
    site = crawl(*SPORT)["vnexpress"]
    assert (site["new"], site["skipped"]) == (3, skipped)
    assert site["failed"] == {"HTTP 500": 1, "response cut short": 1, "too many redirects": 1}
    assert vnexpress.hits()[path(12)] == 0

    vnexpress.routes = {"/robots.txt": vnexpress.routes["/robots.txt"]}
    vnexpress.log.clear()
    site = crawl(*SPORT)["vnexpress"]
    assert (site["new"], site["known"], site["skipped"], site["failed"]) == (3, 3, skipped, {})
    assert vnexpress.articles_fetched() == [path(2), path(4), path(6)]

    assert crawl(*SPORT, "--retry-skipped")["vnexpress"]["new"] == 5


@pytest.mark.parametrize("status", [403, 429])
def test_a_refusing_host_is_dropped_and_the_others_go_on(crawl, tuoitre, status):
    tuoitre.routes = {tuoitre.path(n): (status, {}, "") for n in range(24)}
    sites = crawl("--limit", 8, "--user-agent", "browser", status=1)

    assert f"refused 5 requests (HTTP {status})" in sites["tuoitre"]["errors"][0]
    assert 5 <= len(tuoitre.articles_fetched()) < 10
    assert sites["vnexpress"]["new"] == sites["baomoi"]["new"] == 8
    [identity] = {headers["User-Agent"] for _, _, headers in tuoitre.log}
    assert identity.startswith("Mozilla/")
    assert "Mobile" not in identity


def test_a_quoted_name_in_the_list_of_browsers_is_sent_without_its_quotes(monkeypatch):
    monkeypatch.setattr("fake_useragent.UserAgent.random", '"Mozilla/5.0 (X11) Chrome/65.0"')
    assert browser_identity() == "Mozilla/5.0 (X11) Chrome/65.0"


def test_a_browser_identity_still_obeys_the_rules_for_vnfake(crawl, vnexpress):
    vnexpress.routes["/robots.txt"] = "User-agent: vnfake\nDisallow: /\n\nUser-agent: *\nAllow: /"
    crawl(*SPORT, "--user-agent", "browser", status=1)
    assert list(vnexpress.hits()) == ["/robots.txt"]


def test_hosts_are_crawled_side_by_side(crawl, vnexpress, tuoitre):
    both = threading.Barrier(2, timeout=10)
    for site in (vnexpress, tuoitre):
        site.routes[site.path(0)] = lambda _, s=site: (both.wait(), s.article(s.story(0)))[1]
    sites = crawl(*SPORT, "--site", "tuoitre", "--limit", 1)
    assert [(site["new"], site["failed"]) for site in sites.values()] == [(1, {})] * 2


def test_a_site_without_links_is_an_error(crawl, vnexpress):
    vnexpress.size = 0
    assert "listing.links" in crawl(*SPORT, status=1)["vnexpress"]["errors"][0]


def test_a_redesign_falls_back_and_stays_an_error(crawl, stored, vnexpress):
    vnexpress.edit = lambda html: html.replace("fck_detail", "story")
    for _ in range(2):
        site = crawl(*SPORT, "--limit", 4, status=1)["vnexpress"]
        assert "`article.body` found nothing on 4 of the last 4" in site["errors"][0]
    assert stored()[vnexpress.url(0)].text == vnexpress.story(0).text
    assert len(vnexpress.articles_fetched()) == 4


def test_editing_a_profile_retries_what_it_skipped(crawl, blog, tmp_path):
    profile, good = tmp_path / "blog.toml", BLOG_PROFILE.format(origin=blog.address)
    profile.write_text(good.replace('body = ".post"', 'body = "nav"'))
    site = crawl("--site", profile, status=1)["blog"]
    assert site["skipped"] == {"no text": 20}
    profile.write_text(good)
    assert crawl("--site", profile)["blog"]["new"] == 24


def test_one_notice_under_many_headlines_is_left_out(crawl, url_file, blog):
    notice = blog.article(blog.story(0))
    for n in (1, 2):
        blog.routes[blog.path(n)] = notice.replace("số 0", f"số {n}")
    [site] = crawl("--urls", url_file(*map(blog.url, range(3)))).values()
    assert site["skipped"] == {"the same text as under another headline": 2}


def test_check_names_the_field_that_broke(cli, mirrors, workspace, tuoitre):
    args = (
        "crawl",
        "--check",
        "--topic",
        "sport",
        "--since",
        "2023-06-28",
        "--until",
        "2023-06-30",
    )
    assert "BROKEN" not in cli("crawl", "--check").stdout
    assert "archive" in cli(*args).stdout

    tuoitre.edit = lambda html: html.replace("article:published_time", "x")
    result = cli(*args, "--json", status=1)
    findings = [(s["site"], f) for s in json.loads(result.stdout)["sites"] for f in s["findings"]]
    assert [(s, f["part"]) for s, f in findings if not f["ok"]] == [
        ("tuoitre", "article.published")
    ]
    assert not workspace.path.exists()


def test_a_removed_article_is_fetched_again(crawl, workspace):
    crawl(*SPORT, "--limit", 2)
    with workspace.corpus() as corpus:
        corpus.remove(next(iter(corpus.imports())))
    assert crawl(*SPORT, "--limit", 2)["vnexpress"]["new"] == 2


def test_a_full_disk_ends_the_crawl_with_a_message(cli, mirrors, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(CrawlHistory, "store", full)
    assert "disk is full" in cli("crawl", "--no-vfnd", status=1).stderr


def test_two_crawls_do_not_share_a_workspace(cli, mirrors, workspace):
    with CrawlHistory(workspace):
        assert "Another `vnfake crawl`" in cli("crawl", "--no-vfnd", status=1).stderr


needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@needs_signals
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_crawl_resumes(crawl, stored, workspace, vnexpress, stop):
    reached, release = threading.Event(), threading.Event()

    def hang(_):
        reached.set()
        release.wait(60)

    vnexpress.routes[vnexpress.path(10)] = hang
    command = [sys.executable, "-m", "vnfake", "--dir", workspace.path, "crawl", "--no-vfnd"]
    with subprocess.Popen(
        [*command, *SPORT],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert reached.wait(60)
            process.send_signal(signal.Signals[stop])
            assert process.communicate(timeout=20)[1].strip() in ("", "Aborted!")
        finally:
            process.kill()
            release.set()

    vnexpress.routes.clear()
    vnexpress.log.clear()
    site = crawl(*SPORT)["vnexpress"]
    assert (site["known"], site["new"], len(stored())) == (5, 7, 12)
    assert vnexpress.articles_fetched() == [vnexpress.path(n) for n in range(10, 24, 2)]


def in_a_notebook(workspace, site):
    """Crawl from Python while an event loop runs. Like Jupyter's, it leaves Ctrl-C to Python."""
    options = CrawlOptions(
        sites=[site.name], topics=["sport"], delay=0, mirrors={site.name: site.address}
    )

    async def cell():
        return run.crawl(workspace, options, vfnd=None)

    with closing(asyncio.new_event_loop()) as loop:
        return loop.run_until_complete(cell())


@needs_signals
def test_a_crawl_inside_an_event_loop_can_be_interrupted_and_run_again(workspace, vnexpress):
    release = threading.Event()

    def interrupt(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        release.wait(60)

    vnexpress.routes[vnexpress.path(10)] = interrupt
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            in_a_notebook(workspace, vnexpress)
    finally:
        signal.signal(signal.SIGINT, handler)
        release.set()

    vnexpress.routes.clear()
    [site] = in_a_notebook(workspace, vnexpress).sites
    assert (site.known, site.new) == (5, 7)


def test_only_so_many_hosts_are_asked_at_once(crawl, url_file, start, monkeypatch):
    monkeypatch.setattr("vnfake.crawl.client.HOSTS_AT_ONCE", 2)
    blogs, active, most = [start(Blog()) for _ in range(5)], set(), []

    def slowly(request):
        active.add(request)
        time.sleep(0.1)
        most.append(len(active))
        active.remove(request)
        return 404, {}, ""

    for blog in blogs:
        blog.routes[blog.path(0)] = slowly
    crawl("--urls", url_file(*(blog.url(0) for blog in blogs)), status=1)
    assert len(most) == 5
    assert max(most) <= 2
