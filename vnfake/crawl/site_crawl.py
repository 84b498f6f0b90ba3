"""Crawling one site: which page comes next, and what becomes of it.

A site has one page under way at a time. So its limit is exact, memory does not grow with the
crawl, and a kill costs one page at most.
"""

from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass, replace

from vnfake.crawl.client import GetPage, Page
from vnfake.crawl.history import CrawlHistory, Outcome
from vnfake.crawl.options import CrawlScope
from vnfake.crawl.policy import FetchError, Forbidden, HostDropped
from vnfake.crawl.report import SiteReport
from vnfake.crawl.url_list import Target
from vnfake.extract.article import Extraction, NotAnArticle, extract
from vnfake.extract.profile import Profile, page_key
from vnfake.extract.urls import is_home
from vnfake.progress import Advance
from vnfake.store import Article
from vnfake.text.dates import day_of
from vnfake.text.normalize import normalize

MAX_MISSES = 20  # pages in a row that a site listed and that its profile could not read


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteJob:
    """What to fetch from one site, and the report to fill in.

    ``discovered`` is true if the targets come from the site's own lists, and false if they come
    from the user's file. If ``categories`` are given, only articles in them are kept.
    """

    report: SiteReport
    profile: Profile | None
    targets: AsyncIterator[Target]
    discovered: bool
    limit: int | None
    categories: Collection[str] = ()


class SiteCrawl:
    """Carries out one job. ``pages_read`` counts the pages on which the selectors were tried."""

    def __init__(
        self, job: SiteJob, scope: CrawlScope, history: CrawlHistory, advance: Advance
    ) -> None:
        self.job = job
        self.pages_read = 0
        self._scope = scope
        self._history = history
        self._advance = advance
        self._report = job.report
        self._version = job.profile.version if job.profile else ""
        self._seen: set[str] = set()
        self._titles_by_text: dict[int, str] = {}
        self._misses = 0  # pages in a row that the profile could not read

    async def run(self, get: GetPage) -> None:
        """Fetch and store pages until the limit is reached, the addresses end or the site fails."""
        while target := await self._next_target():
            try:
                page = await get(target.url)
            except FetchError as error:
                self._handle_error(target, error)
            else:
                self._handle_page(target, page)

    async def _next_target(self) -> Target | None:
        """The next page to fetch, passing over those that need no request; None at the end."""
        try:
            while self._report.articles != self.job.limit and not self._gave_up():
                if (target := await anext(self.job.targets, None)) is None:
                    break
                if self._needs_fetching(target):
                    return target
        except HostDropped as error:
            self._report_dropped(error)
        return None

    def _handle_error(self, target: Target, error: FetchError) -> None:
        outcome = self._outcome(target, error.reason)
        self._misses += 1
        if isinstance(error, HostDropped):
            self._report_dropped(error)
        if error.status in (404, 410):
            self._skip(replace(outcome, status="skipped", reason=f"gone ({error.reason})"))
            return
        self._history.record(outcome)
        if isinstance(error, Forbidden):
            self._report.skip(error.reason)
        else:
            self._report.fail(error.reason)

    def _handle_page(self, target: Target, page: Page) -> None:
        outcome = self._outcome(target, None)
        self._misses += 1
        try:
            extraction = extract(page.text, page.url, self._scope.profiles)
            self._refuse_repeated(extraction)
        except NotAnArticle as error:
            moved = "redirected to the " if is_home(page.url) and not is_home(target.url) else ""
            missed = self._count_missed(error.missed) if error.missed else None
            reason = moved + error.reason
            self._skip(replace(outcome, status="skipped", reason=reason, missed=missed))
            return
        article = extraction.article
        own_profile = extraction.profile and extraction.profile is self.job.profile
        if not extraction.generic:
            self._misses = 0
        original = article.metadata.get("original_url")
        stored = replace(
            outcome,
            status="stored",
            url=page.url,
            published=article.published,
            category=article.category,
            original=original and page_key(original, self._scope.profiles),
            missed=self._count_missed(extraction.missed) if own_profile else None,
        )
        if why := self._out_of_scope(article):
            self._skip(replace(stored, status="unwanted", reason=why))
        else:
            self._store(self._labelled(extraction, target), stored)

    def _needs_fetching(self, target: Target) -> bool:
        """Whether to request the page. One that an earlier run settled is only counted."""
        key = page_key(target.url, self._scope.profiles)
        if key in self._seen:
            return False
        self._seen.add(key)
        past = self._history.outcome(key)
        stored_article = self._history.stored_article(past.content if past else None, target.url)
        profile = self.job.profile
        if stored_article and profile and profile.debunks and not stored_article.debunk:
            return True  # to give it the role that its profile has gained
        if past and (past.version != self._version or self._scope.options.retry_skipped):
            past = None
        if stored_article:
            reason = self._out_of_scope(stored_article)
        elif past and past.status == "unwanted":
            reason = self._out_of_scope(past)
        else:
            reason = past.reason if past and past.status == "skipped" else None
        if reason:
            self._report.skip(reason)
        elif stored_article:
            self._report.known += 1
            self._advance(1)
        return not (reason or stored_article)

    def _out_of_scope(self, item: Article | Outcome) -> str | None:
        """Why the article is not wanted in this run, or None if it is."""
        if self._scope.period and day_of(item.published) not in self._scope.period:
            return "outside the dates" if item.published else "no date"
        categories = {normalize(name).casefold() for name in self.job.categories}
        if categories and normalize(item.category or "").casefold() not in categories:
            return "in another topic"
        return None

    def _refuse_repeated(self, extraction: Extraction) -> None:
        """A paywall's notice reads as a body, but it is the same under every headline."""
        title, text = extraction.article.title, extraction.article.text
        if extraction.generic and self._titles_by_text.setdefault(hash(text), title) != title:
            raise NotAnArticle("the same text as under another headline", extraction.missed)

    def _labelled(self, extraction: Extraction, target: Target) -> Article:
        """The article with its id from the user's list, and its site's assumed label."""
        profile, article = extraction.profile, replace(extraction.article, id=target.id)
        if article.debunk:
            return article
        if self._scope.options.assume and profile and profile.match(article.url or ""):
            return replace(article, label=profile.assume, assumed=bool(profile.assume))
        return article

    def _store(self, article: Article, outcome: Outcome) -> None:
        stored = self._history.store(article, outcome)
        if stored.skipped:
            self._skip(replace(outcome, status="skipped", reason=next(iter(stored.skipped))))
            return
        self._report.new += stored.added
        self._report.merged += 1 - stored.added
        self._report.assumed += article.assumed
        self._report.debunks += article.debunk
        self._advance(1)

    def _skip(self, outcome: Outcome) -> None:
        self._history.record(outcome)
        self._report.skip(outcome.reason or "")

    def _outcome(self, target: Target, reason: str | None) -> Outcome:
        return Outcome(
            key=page_key(target.url, self._scope.profiles),
            url=target.url,
            site=self._report.site,
            version=self._version,
            status="failed",
            reason=reason,
        )

    def _count_missed(self, fields: tuple[str, ...]) -> str:
        """Count a page as read, and return its missed fields as the history stores them."""
        self.pages_read += 1
        return " ".join(fields)

    def _report_dropped(self, error: HostDropped) -> None:
        """A dead host among a file's addresses is only counted; a profiled one is an error."""
        if self.job.profile and self.job.profile.owns(error.url) and not self._report.errors:
            self._report.errors.append(
                f"Stopped because {error.reason}. Check the connection, and try again later."
            )

    def _gave_up(self) -> bool:
        """Whether the site has failed. A user's own list is always tried to its end."""
        if self._misses == MAX_MISSES and self.job.discovered:
            self._report.errors.append(
                f"Stopped after {MAX_MISSES} pages in a row that could not be read. "
                "`vnfake crawl --check` shows why."
            )
        return self.job.discovered and bool(self._report.errors)
