"""What counts as naming a social account."""

import pytest

from vnfake.release.privacy import anonymous
from vnfake.store import Article
from vnfake.text.accounts import names_account


@pytest.mark.parametrize(
    "column", ["user_name", "userId", "screen_name", "page-url", "Tài khoản", "author_id", "uid"]
)
def test_account_columns(column):
    assert names_account(column)


@pytest.mark.parametrize(
    "column", ["num_like_post", "user_followers_count", "description", "views"]
)
def test_other_columns(column):
    assert not names_account(column)


@pytest.mark.parametrize(
    "details",
    [
        {"url": "https://m.facebook.com/bimat/posts/1", "author": "bimat", "title": "Tựa"},
        {"url": "https://www.tiktok.com/@bimat/video/1"},
        {"url": "https://youtube.com/watch?v=a&ab_channel=bimat"},
        {"source": "Facebook bimat", "title": "Tựa"},
        {"source": "facebook.com/bimat"},
        {"source": "bimat", "author": "bimat"},
        {"id": "https://x.com/bimat/status/1"},
        {"metadata": {"post": {"user": {"name": "bimat"}}, "links": ["https://fb.com/bimat"]}},
    ],
)
def test_no_trace_of_the_account_is_left(details):
    assert "bimat" not in repr(anonymous(Article(text="Tin", **details)))


def test_a_news_article_is_untouched():
    article = Article(
        id="1",
        title="Tựa",
        text="Tin",
        url="https://netflix.com.example/facebook-doi-ten",
        source="Báo Sương Khê",
        author="Lan",
        metadata={"views": 3},
    )
    assert anonymous(article) == article
