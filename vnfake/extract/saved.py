"""An article from a page that was saved to disk."""

from w3lib.encoding import html_to_unicode

from vnfake.extract.article import extract
from vnfake.extract.profile_file import bundled_profiles
from vnfake.store import Article


def read_page(saved: bytes) -> Article:
    """The page's article, unlabelled. Raises VnfakeError with the reason if it holds none."""
    return extract(html_to_unicode(None, saved)[1], None, bundled_profiles()).article
