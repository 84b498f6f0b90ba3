"""PartCheck, labelling and merging, through the real command and real HTTP."""

import json
from collections import Counter

import pytest
from crawl.mimic import BLOG_PROFILE

from vnfake.store import Workspace


def test_default_crawl_reads_all_three_sites(crawl, stored, vnexpress, tuoitre, baomoi):
    sites = crawl()

    assert {name: site["new"] for name, site in sites.items()} == dict.fromkeys(
        ("vnexpress", "tuoitre", "baomoi"), 24
    )
    assert not any(site["failed"] or site["skipped"] for site in sites.values())
    articles = stored()
    for site, source, author, label in (
        (vnexpress, "vnexpress.net", "Thu Lan", "real"),
        (tuoitre, "tuoitre.vn", "VĂN BÌNH; HẢI YẾN", "real"),
        (baomoi, "baoque.example", "Mai Chi", None),
    ):
        assert max(site.hits().values()) == 1
        for story in map(site.story, range(24)):
            got = articles[site.url(story.n)]
            assert (got.title, got.text, got.category) == (story.title, story.text, story.category)
            assert (got.published, got.source) == (story.time.isoformat(), source)
            assert (got.author, got.label, got.assumed) == (author, label, bool(label))


def test_limit_is_exact_and_spread_over_topics(crawl, stored, workspace, vnexpress):
    crawl("--site", "vnexpress", "--limit", 10)

    assert len(vnexpress.articles_fetched()) == 10
    assert Counter(a.category for a in stored().values()) == {"Thể thao": 5, "Pháp luật": 5}
    with workspace.corpus() as corpus:
        assert [(o.key, o.shareable) for o in corpus.imports()] == [("crawl:vnexpress", False)]


@pytest.mark.parametrize("topic", ["sport", "the-thao"])
def test_topic_and_no_assume(crawl, stored, topic):
    crawl("--topic", topic, "--no-assume", "--limit", 3)
    assert Counter((a.category, a.label) for a in stored().values()) == {("Thể thao", None): 9}


def test_checked_label_overrides_the_assumed(crawl, stored, workspace):
    crawl("--site", "tuoitre", "--limit", 1)
    with workspace.corpus() as corpus:
        corpus.set_label(next(corpus.articles()).id, "fake", by="test")
    crawl("--site", "tuoitre", "--limit", 1)
    assert [(a.label, a.assumed) for a in stored().values()] == [("fake", False)]


def test_dates_go_through_archives_and_sitemaps(cli, mirrors, stored, vnexpress, tuoitre, baomoi):
    result = cli("crawl", "--no-vfnd", "--since", "2023-06-25", "--until", "2023-06-26")

    assert "Báo Mới has no archive" in result.stderr
    assert not baomoi.log
    assert set(stored()) == {site.url(n) for site in (vnexpress, tuoitre) for n in range(16, 24)}
    assert len(tuoitre.articles_fetched()) == 8
    assert not [path for path in tuoitre.hits() if "2011" in path or "video" in path]


def test_a_small_limit_is_spread_over_the_period(crawl, stored):
    crawl("--site", "tuoitre", "--since", "2023-06-01", "--until", "2023-06-30", "--limit", 8)
    assert len({article.published[:10] for article in stored().values()}) >= 4


def test_topic_in_a_sitemap_is_told_by_category(crawl, stored, tuoitre):
    period = ("--site", "tuoitre", "--since", "2023-06-29", "--until", "2023-06-30")
    assert crawl(*period, "--topic", "law")["tuoitre"]["skipped"] == {"in another topic": 4}
    assert crawl(*period, "--topic", "law")["tuoitre"]["known"] == 4
    assert len(tuoitre.articles_fetched()) == 8
    assert crawl(*period)["tuoitre"]["new"] == 4


def test_an_archive_that_redirects_home_is_an_error(crawl, stored, vnexpress):
    vnexpress.listing = lambda path: (302, {"Location": "/"}, "") if "day" in path else None
    site = crawl("--site", "vnexpress", "--until", "2018-12-31", status=1)["vnexpress"]
    assert site["failed"] == {"list of articles: redirected to the home page": 100}
    assert not stored()


@pytest.mark.parametrize("order", [("vnexpress", "baomoi"), ("baomoi", "vnexpress")])
def test_an_aggregators_copy_merges_with_the_original(crawl, stored, vnexpress, baomoi, order):
    baomoi.copies[0] = (vnexpress, 0)
    reports = [crawl("--site", site, "--topic", "sport", "--limit", 1)[site] for site in order]

    assert [(r["new"], r["merged"]) for r in reports] == [(1, 0), (0, 1)]
    [article] = stored().values()
    assert (article.source, article.label, article.assumed) == ("vnexpress.net", "real", True)


def test_different_texts_that_credit_one_address_stay_apart(crawl, stored, baomoi):
    baomoi.edit = lambda html: html.replace(".example/tin-", ".example/#")
    assert crawl("--site", "baomoi", "--limit", 6)["baomoi"]["new"] == len(stored()) == 6


def test_a_changed_slug_is_the_same_article(crawl, url_file, vnexpress):
    crawl("--urls", url_file(vnexpress.url(0)))
    renamed = "http://www.vnexpress.net/chuyen-0-moi-4600000.html?utm_source=x#top"
    assert crawl("--urls", url_file(renamed))["vnexpress"]["known"] == 1


def test_the_feed_follows_the_listing(crawl, vnexpress):
    vnexpress.size = 2
    item = f"<item><link><![CDATA[{vnexpress.url(50)}]]></link></item>"
    vnexpress.routes["/rss/the-thao.rss"] = f"<rss><channel>{item}</channel></rss>"
    assert crawl("--site", "vnexpress", "--topic", "sport")["vnexpress"]["new"] == 2


def test_a_profile_marks_fact_checks_and_the_crawl_indexes_them(crawl, stored, blog, cli, tmp_path):
    profile, keys = tmp_path / "bao-que.toml", BLOG_PROFILE.format(origin=blog.address)
    profile.write_text(keys)
    crawl("--site", profile, "--limit", 2)
    assert cli.workspace.index_file.exists()
    profile.write_text(f"debunks = true\n{keys}")
    assert crawl("--site", profile, "--limit", 3)["bao-que"]["debunks"] == 3
    articles = list(stored().values())
    assert [article.standing for article in articles] == ["debunk"] * 3
    first = cli.json("lookup", "--text", articles[2].content)["matches"][0]
    assert (first["url"], first["role"]) == (articles[2].url, "debunk")


def test_own_profile_adds_an_outlet(crawl, stored, blog, tmp_path):
    profile = tmp_path / "bao-que.toml"
    profile.write_text(BLOG_PROFILE.format(origin=blog.address))
    assert crawl("--site", profile, "--limit", 3)["bao-que"]["new"] == 3
    got = stored()[blog.url(1)]
    assert (got.text, got.author, got.label) == (blog.story(1).text, "Mai Chi", None)
    assert got.published == blog.story(1).time.isoformat()


def test_url_list_takes_any_site(crawl, stored, url_file, blog, tuoitre):
    sites = crawl("--urls", url_file("# mine", blog.url(0), "", tuoitre.url(1), blog.url(0)))
    assert [site["new"] for site in sites.values()] == [1, 1]
    assert {a.text: a.label for a in stored().values()} == {
        blog.story(0).text: None,
        tuoitre.story(1).text: "real",
    }


def test_an_exports_rows_restore_their_text(crawl, stored, url_file, tuoitre):
    rows = [{"id": "a7", "url": tuoitre.url(3), "text": None}, {"id": "b", "url": None}]
    crawl("--urls", url_file(*map(json.dumps, rows)))
    assert [(a.id, a.text) for a in stored().values()] == [("a7", tuoitre.story(3).text)]


def test_a_release_without_text_is_restored(cli, crawl, stored, tmp_path):
    crawl("--limit", 2)
    cli("export", tmp_path / "out", "--format", "jsonl")
    other = ("--dir", tmp_path / "other")
    cli(*other, "crawl", "--no-vfnd", "--urls", tmp_path / "out" / "articles.jsonl")
    with Workspace(tmp_path / "other").corpus() as corpus:
        assert {article.url: article for article in corpus.articles()} == stored()


def test_a_bad_line_is_named_before_any_request(cli, mirrors, url_file, blog):
    result = cli("crawl", "--no-vfnd", "--urls", url_file(blog.url(0), "ghi chú"), status=1)
    assert "line 2" in result.stderr
    assert not blog.log


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--site", "vnexpres"], "nor one of"),
        (["--topic", "cooking"], "no topic 'cooking'"),
        (["--site", "baomoi", "--since", "2020-01-01"], "no archive"),
        (["--since", "2021-01-02", "--until", "2021-01-01"], "is after"),
        (["--mirror", "vnexpress"], "SITE=http"),
        (["--vfnd", "."], "contradict"),
    ],
)
def test_bad_calls(cli, mirrors, workspace, args, message):
    assert message in cli("crawl", "--no-vfnd", *args, status=2).stderr
    assert not workspace.path.exists()


def test_vfnd_is_merged_once(cli, mirrors, tmp_path):
    item = tmp_path / "VFND" / "Dataset" / "Fake" / "Article_Contents" / "VFND_Ac_Fake_0.json"
    item.parent.mkdir(parents=True)
    item.write_text(json.dumps({"title": "Cá biết bay", "text": "Cả làng kéo ra xem."}))

    first = cli("crawl", "--limit", 1, "--vfnd", tmp_path / "VFND").stdout
    assert "vnexpress: 1 new article" in first
    assert "assumed" in first
    assert "vfnd: 1 new article" in first
    assert cli.json("crawl", "--limit", 1)["vfnd"] is None  # a download would have failed


def test_a_failed_vfnd_download_keeps_the_articles(cli, mirrors, stored):
    result = cli("crawl", "--limit", 2, status=1)
    assert "crawled articles are kept" in result.stderr
    assert "vnfake import" in result.stderr
    assert len(stored()) == 6
