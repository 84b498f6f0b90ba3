"""Fetching one article by its address, under the same rules as a crawl."""

from vnfake.crawl.client import Client, Page
from vnfake.crawl.concurrency import run_blocking
from vnfake.crawl.policy import FetchError, Policy
from vnfake.errors import VnfakeError
from vnfake.extract.article import NotAnArticle, extract
from vnfake.extract.profile_file import bundled_profiles
from vnfake.store import Article

INTERACTIVE_POLICY = Policy(delay=0.25, timeout=15, tries=2, longest_wait=10)  # a person waits


def fetch_article(url: str, *, trust_origin: bool, policy: Policy = INTERACTIVE_POLICY) -> Article:
    """Fetch a page and extract its article. Nothing is stored.

    Parameters
    ----------
    url : str
        An http or https address.
    trust_origin : bool
        Whether the host of ``url`` may be on a private network. Set it for an address that this
        machine's own user typed, and never for one that arrived over the network.
    policy : Policy
        The identity, pauses and limits of the requests.

    Returns
    -------
    Article
        The article, without a label.

    Raises
    ------
    VnfakeError
        If the page cannot be fetched or holds no article. The message gives the reason.
    """

    async def get() -> Page:
        async with Client(policy.trusting([url] if trust_origin else [])) as client:
            return await client.get(url)

    try:
        page = run_blocking(get())
        return extract(page.text, page.url, bundled_profiles()).article
    except FetchError as error:
        raise VnfakeError(
            f"Could not fetch {url}: {error.reason}. Check the address, or paste the text instead."
        ) from error
    except NotAnArticle as error:
        raise VnfakeError(
            f"{url} is {error}. Give the address of the article itself, or paste its text."
        ) from error
