"""One site's share of a crawl: which page comes next, and what becomes of it.

A lane has one page under way at a time. So its limit is exact, its memory does not grow with
the crawl, and a kill costs one page at most.
"""

from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

from vnfake.crawl.client import Page
from vnfake.crawl.ledger import Ledger, Outcome
from vnfake.crawl.options import Plan
from vnfake.crawl.policy import Dropped, FetchError, Forbidden
from vnfake.crawl.report import SiteReport
from vnfake.crawl.url_list import Wanted
from vnfake.extract.article import Extracted, NotAnArticle, extract
from vnfake.extract.profile import Profile, page_key
from vnfake.extract.urls import is_home
from vnfake.store import Article
from vnfake.text.dates import day_of
from vnfake.text.normalize import normalize

MOST_MISSES = 20  # pages in a row that a site listed and that its profile could not read


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    """``listed`` pages come from the site's own lists, and the others from the user's file.

    Where ``categories`` are given, only articles in them are kept.
    """

    report: SiteReport
    profile: Profile | None
    wanted: AsyncIterator[Wanted]
    listed: bool
    limit: int | None
    categories: Collection[str] = ()


class Lane:
    def __init__(self, task: Task, plan: Plan, ledger: Ledger, advance: Callable[[int], None]):
        self.task = task
        self.pages_read = 0
        self._plan = plan
        self._ledger = ledger
        self._advance = advance
        self._report = task.report
        self._version = task.profile.version if task.profile else ""
        self._seen: set[str] = set()
        self._guessed_texts: dict[int, str] = {}
        self._misses = 0

    async def next(self) -> Wanted | None:
        """The next page to fetch, passing over those that need no request; None at the end."""
        try:
            while self._report.articles != self.task.limit and not self._stuck():
                if (wanted := await anext(self.task.wanted, None)) is None:
                    break
                if self._needs_fetching(wanted):
                    return wanted
        except Dropped as error:
            self._drop(error)
        return None

    def failed(self, wanted: Wanted, error: FetchError) -> None:
        outcome = self._outcome(wanted, error.reason)
        self._misses += 1
        if isinstance(error, Dropped):
            self._drop(error)
        if error.status in (404, 410):
            self._pass_over(replace(outcome, status="skipped", reason=f"gone ({error.reason})"))
            return
        self._ledger.record(outcome)
        (self._report.skip if isinstance(error, Forbidden) else self._report.fail)(error.reason)

    def arrived(self, wanted: Wanted, page: Page) -> None:
        outcome = partial(replace, self._outcome(wanted, None))
        self._misses += 1
        try:
            found = extract(page.text, page.url, self._plan.profiles)
            self._refuse_repeated(found)
        except NotAnArticle as error:
            moved = "redirected to the " if is_home(page.url) and not is_home(wanted.url) else ""
            missed = self._missed(error.missed) if error.missed else None
            self._pass_over(outcome(status="skipped", reason=moved + error.reason, missed=missed))
            return
        article, own = found.article, found.profile and found.profile is self.task.profile
        if not found.guessed:
            self._misses = 0
        original = article.metadata.get("original_url")
        stored = outcome(
            status="stored",
            url=page.url,
            published=article.published,
            category=article.category,
            original=original and page_key(original, self._plan.profiles),
            missed=self._missed(found.missed) if own else None,
        )
        if reason := self._unwanted(article):
            self._pass_over(replace(stored, status="unwanted", reason=reason))
        else:
            self._store(self._labelled(found, wanted), stored)

    def _needs_fetching(self, wanted: Wanted) -> bool:
        key = page_key(wanted.url, self._plan.profiles)
        if key in self._seen:
            return False
        self._seen.add(key)
        past = self._ledger.outcome(key)
        held = self._ledger.held(past.content if past else None, wanted.url)
        if past and (past.version != self._version or self._plan.options.retry_skipped):
            past = None
        if held:
            reason = self._unwanted(held)
        elif past and past.status == "unwanted":
            reason = self._unwanted(past)
        else:
            reason = past.reason if past and past.status == "skipped" else None
        if reason:
            self._report.skip(reason)
        elif held:
            self._report.known += 1
            self._advance(1)
        return not (reason or held)

    def _unwanted(self, item: Article | Outcome) -> str | None:
        if self._plan.period and day_of(item.published) not in self._plan.period:
            return "outside the dates" if item.published else "no date"
        categories = {normalize(name).casefold() for name in self.task.categories}
        if categories and normalize(item.category or "").casefold() not in categories:
            return "in another topic"
        return None

    def _refuse_repeated(self, found: Extracted) -> None:
        """A paywall's notice reads as a body, but it is the same under every headline."""
        title, text = found.article.title, found.article.text
        if found.guessed and self._guessed_texts.setdefault(hash(text), title) != title:
            raise NotAnArticle("the same text as under another headline", found.missed)

    def _labelled(self, found: Extracted, wanted: Wanted) -> Article:
        profile, article = found.profile, replace(found.article, id=wanted.id)
        if self._plan.options.assume and profile and profile.match(article.url or ""):
            return replace(article, label=profile.assume, assumed=bool(profile.assume))
        return article

    def _store(self, article: Article, outcome: Outcome) -> None:
        stored = self._ledger.store(article, outcome)
        if stored.skipped:
            self._pass_over(replace(outcome, status="skipped", reason=next(iter(stored.skipped))))
            return
        self._report.new += stored.added
        self._report.merged += 1 - stored.added
        self._report.assumed += article.assumed
        self._advance(1)

    def _pass_over(self, outcome: Outcome) -> None:
        self._ledger.record(outcome)
        self._report.skip(outcome.reason or "")

    def _outcome(self, wanted: Wanted, reason: str | None) -> Outcome:
        return Outcome(
            key=page_key(wanted.url, self._plan.profiles),
            url=wanted.url,
            site=self._report.site,
            version=self._version,
            status="failed",
            reason=reason,
        )

    def _missed(self, fields: tuple[str, ...]) -> str:
        self.pages_read += 1
        return " ".join(fields)

    def _drop(self, error: Dropped) -> None:
        """A dead host among a file's addresses is only counted; a profiled one is an error."""
        if self.task.profile and self.task.profile.owns(error.url) and not self._report.errors:
            self._report.errors.append(
                f"Stopped because {error.reason}. Check the connection, and try again later."
            )

    def _stuck(self) -> bool:
        if self._misses == MOST_MISSES and self.task.listed:
            self._report.errors.append(
                f"Stopped after {MOST_MISSES} pages in a row that could not be read. "
                "`vnfake crawl --check` shows why."
            )
        return self.task.listed and bool(self._report.errors)
