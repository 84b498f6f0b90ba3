"""The segmented text of articles, computed once for each content."""

import logging
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from vnfake.progress import track
from vnfake.store.article import Article
from vnfake.store.cache import cached
from vnfake.text.normalize import normalize
from vnfake.text.segment import RECIPE, segment_all

log = logging.getLogger(__name__)


def segmented(articles: Sequence[Article], cache_file: Path | None) -> Iterator[str]:
    """Each article's segmented text. One that the segmenter fails on is named and kept raw."""
    raw = [article.content for article in articles if not article.segmented]
    results = iter(cached(cache_file, RECIPE, raw, _compute) if cache_file else list(_compute(raw)))
    for article in articles:
        if not article.segmented and (packed := next(results)):
            yield zlib.decompress(packed).decode()
            continue
        if not article.segmented:
            log.warning("Could not segment %s, so its syllables stand for words.", article.id)
        yield normalize(article.content)


def _compute(texts: list[str]) -> Iterator[bytes]:
    with track("Segmenting", len(texts)) as advance:
        for text in segment_all(texts):
            advance(1)
            yield b"" if text is None else zlib.compress(text.encode(), 1)
