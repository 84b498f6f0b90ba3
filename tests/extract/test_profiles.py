"""Profiles, as users write them."""

import subprocess
import sys

import pytest
from crawl.mimic import BLOG_PROFILE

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
        ("origin =", 'source = "x"\norigin =', "`source` is not a key (one of title, origin,"),
        ("origin =", "default = 1\norigin =", "`default` must be true or false, not 1"),
        ("origin =", "archive = 1\norigin =", "`archive` must be a table, not 1"),
        ("origin =", "topics.a.id = 1.5\norigin =", "`topics.a.id` must be text or a number"),
        ('".post"', "[]", "`article.body` is empty"),
        ('".post"', '["p", ""]', "`article.body` must be text in quotes, not ''"),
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


def test_all_mistakes_are_named_at_once(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('origin = 1\narticle_url = []\nlisting = "x"')
    with pytest.raises(VnfakeError, match=r"`origin`.*`article_url`.*`listing`.*`article` is miss"):
        read_profile(path)


def test_importing_a_table_loads_no_pydantic(tmp_path):
    (tmp_path / "t.csv").write_text("text,label\nCả làng kéo ra xem cá bay,fake\n", "utf-8")
    code = (
        "import sys; from vnfake.commands import main\n"
        "for words in (['--help'], ['import', sys.argv[2]], ['status']):\n"
        "    main(['--dir', sys.argv[1], *words], standalone_mode=False)\n"
        "assert 'pydantic' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "w", tmp_path / "t.csv"], check=True)
