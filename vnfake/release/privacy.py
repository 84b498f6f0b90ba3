"""What is taken out of an article before it leaves the machine."""

from dataclasses import replace
from typing import Any

from vnfake.store.article import Article, content_key, outlet
from vnfake.text.accounts import PLATFORM, is_host, is_social, names_account, points_to_account


def anonymous(article: Article) -> Article:
    """The article without the columns, addresses, author, source or id that name an account."""
    url, source, author = article.url or "", article.source or "", article.author or ""
    from_outlet = any(is_host(place) and not is_social(place) for place in (url, source))
    is_post = (
        is_social(f"{outlet(url)} {source}")
        or bool(PLATFORM.search(source))
        or (not from_outlet and (not article.title or any(map(names_account, article.metadata))))
    )
    if is_post and not is_host(source):
        source = platform[0] if (platform := PLATFORM.search(source)) else ""
    elif is_social(source):
        source = outlet(source) or ""
    if is_post or points_to_account(author) or author.startswith("@"):
        author = ""
    return replace(
        article,
        id=content_key(article.content)[:16] if points_to_account(article.id) else article.id,
        url=None if points_to_account(url) else article.url,
        source=source or None,
        author=author or None,
        metadata=_scrubbed(article.metadata),
    )


def _scrubbed(value: Any) -> Any:
    def harmless(inner: Any) -> bool:
        return not (isinstance(inner, str) and points_to_account(inner))

    if isinstance(value, dict):
        return {n: _scrubbed(v) for n, v in value.items() if not names_account(n) and harmless(v)}
    if isinstance(value, list):
        return [_scrubbed(inner) for inner in value if harmless(inner)]
    return value
