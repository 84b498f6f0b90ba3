"""Profiles and address lists, as users write them."""

from itertools import pairwise

import pytest
from crawl.mimic import BLOG_PROFILE
from hypothesis import given
from hypothesis import strategies as st

from vnfake.crawl.finder import spread
from vnfake.crawl.url_list import read_urls
from vnfake.errors import VnfakeError
from vnfake.extract.profile import page_key
from vnfake.extract.profile_file import bundled_profiles, read_profile


def test_bundled_profiles():
    assert {p.name: (p.default, p.assume) for p in bundled_profiles()} == {
        "vnexpress": (True, "real"),
        "tuoitre": (True, "real"),
        "baomoi": (True, None),
        "dantri": (False, None),
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("title =", "titel =", "`article.titel` is not a key (did you mean `title`?)"),
        ('body = ".post"', "", "`article.body` is missing"),
        ('".post"', '"div["', "`article.body`: 'div[' is not a selector"),
        ('".post"', '"xpath:nope()"', "is not a selector"),
        ('".post"', '"ld:a["', "is not a selector"),
        ('".post"', "3", "`article.body` must be text in quotes, not 3"),
        ("(?P<id>", "(?P<id", "`article_url`"),
        ("https://baoque.example", "baoque.example", "`origin` must be like"),
        ('"/moi"', '"/{slug}"', "uses {slug}, which topic `all` lacks"),
        ('links = "h2 a"', 'links = "a"\npages = "/p"', "`listing.pages` needs {page}"),
        ('links = "h2 a"', "", "`listing.links` is missing"),
        ("origin =", 'assume = "true"\norigin =', "`assume` must be real or fake"),
        ("[listing]", "[listing", "line 5"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    path = tmp_path / "mine.toml"
    path.write_text(BLOG_PROFILE.format(origin="https://baoque.example").replace(old, new))
    with pytest.raises(VnfakeError, match=r"mine\.toml") as caught:
        read_profile(path)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "urls",
    [
        ["https://vnexpress.net/a-3816808.html", "http://thethao.vnexpress.net/x/b-3816808.html"],
        ["https://baomoi.com/a-c555.epi", "https://m.baomoi.com/s/c/555.epi?from=app"],
        [
            "https://tuoitre.vn/a-100261120100412476.htm",
            "http://tuoitre.vn/b-100261120100412476.htm",
        ],
    ],
)
def test_addresses_of_one_article_share_a_key(urls):
    assert len({page_key(url, bundled_profiles()) for url in urls}) == 1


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
