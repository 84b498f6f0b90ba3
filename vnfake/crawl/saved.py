"""An article from a page that was saved to disk."""

from pathlib import Path

from w3lib.encoding import html_to_unicode

from vnfake.crawl.extract import extract
from vnfake.crawl.profile_file import bundled_profiles
from vnfake.errors import VnfakeError
from vnfake.store import Article

MAX_BYTES = 50_000_000  # a page saved as a single file holds its pictures


def read_page(path: Path) -> Article:
    """The page's article, unlabelled. Raises VnfakeError with the reason if it holds none."""
    if path.stat().st_size > MAX_BYTES:
        raise VnfakeError(f"larger than {MAX_BYTES // 10**6} MB; save the page as HTML only")
    _, html = html_to_unicode(None, path.read_bytes())
    return extract(html, None, bundled_profiles()).article
