"""One article from its address, under the same policy as a crawl and without Scrapy."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from vnfake.crawl.client import Client, Page
from vnfake.crawl.policy import FetchError, Policy
from vnfake.errors import VnfakeError
from vnfake.extract.article import NotAnArticle, extract
from vnfake.extract.profile_file import bundled_profiles
from vnfake.store import Article

SOMEONE_WAITS = Policy(delay=0.25, timeout=15, tries=2, longest_wait=10)


def fetch_article(url: str, *, trust_origin: bool, policy: Policy = SOMEONE_WAITS) -> Article:
    """The article at ``url``, unlabelled. Raises VnfakeError with the reason if there is none.

    With ``trust_origin``, the origin of ``url`` may be a private address: set it for an address
    that the machine's own user typed, and never for one that arrived over the network.
    """

    async def get() -> Page:
        async with Client(policy.trusting([url] if trust_origin else [])) as client:
            return await client.get(url)

    try:
        # On a thread of its own, this also works where an event loop runs, as in a notebook.
        with ThreadPoolExecutor(1) as thread:
            page = thread.submit(asyncio.run, get()).result()
        return extract(page.text, page.url, bundled_profiles()).article
    except FetchError as error:
        raise VnfakeError(
            f"Could not fetch {url}: {error.reason}. Check the address, or paste the text instead."
        ) from error
    except NotAnArticle as error:
        raise VnfakeError(
            f"{url} is {error}. Give the address of the article itself, or paste its text."
        ) from error
