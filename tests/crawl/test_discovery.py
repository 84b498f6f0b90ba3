"""Where addresses come from: listings, feeds, sitemaps and the user's own lists."""

from itertools import pairwise

import pytest
from extract.reference import LISTINGS
from hypothesis import given
from hypothesis import strategies as st

from vnfake.crawl.client import Page
from vnfake.crawl.discovery import spread
from vnfake.crawl.listings import feed_links, listing_links, sitemap_entries
from vnfake.crawl.url_list import read_urls
from vnfake.extract.profile import profile_for
from vnfake.extract.profile_file import bundled_profiles


def saved(shared, name, url):
    text = (shared / "pages" / name).read_text(encoding="utf-8")
    return Page(url, text), profile_for(url, bundled_profiles())


@pytest.mark.parametrize("name", LISTINGS)
def test_saved_listings(shared, name):
    url, at_least = LISTINGS[name]
    links, onward = listing_links(*saved(shared, name, url))
    assert len(links) >= at_least
    assert onward == (f"{url}-p2" if "vnexpress" in url else None)


def test_saved_feeds_and_sitemaps(shared):
    assert len(feed_links(*saved(shared, "vnexpress/rss-2026.xml", "https://vnexpress.net/"))) == 60
    site = "https://tuoitre.vn/"
    assert len(feed_links(*saved(shared, "tuoitre/rss-2026-phap-luat-3-items.xml", site))) == 3
    shard, profile = saved(shared, "tuoitre/sitemap-shard-handmade.xml", site)
    entries = sitemap_entries(shard, "url")
    assert [str(day) for url, day in entries.items() if profile.match(url)] == ["2026-07-15"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_list_as_people_save_it(tmp_path, encoding, newline):
    path = tmp_path / "list.txt"
    text = 'URL\n"https://a.example/bài?x=1,2"\n\n  https://b.example/2#top \t\n'
    path.write_text(text, encoding=encoding, newline=newline)
    assert [w.url for w in read_urls(path)] == [
        "https://a.example/bài?x=1,2",
        "https://b.example/2",
    ]


@given(st.integers(1, 500), st.integers(1, 50))
def test_every_beginning_of_a_spread_covers_the_whole(size, taken):
    order = spread(range(size))
    assert sorted(order) == list(range(size))
    marks = sorted({0, *order[:taken], size})
    assert max(b - a for a, b in pairwise(marks)) <= 3 * size / taken + 1
