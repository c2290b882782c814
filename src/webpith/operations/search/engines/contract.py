"""What an engine is: a function that builds a request, and one that reads the reply. Neither does any I/O."""

import html
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Self
from urllib.parse import urlencode

from msgspec import Struct

from webpith.errors import WebpithError
from webpith.operations.search.dates import parse_date, split_date
from webpith.operations.search.query import SearchQuery
from webpith.operations.search.results import Status
from webpith.printable import one_line
from webpith.system.net.messages import Request, Response
from webpith.system.net.urls import Url, parse_url
from webpith.system.settings import Settings

SNIPPET_CHARS = 400
PAGE_SECONDS = 6.5
API_SECONDS = 20.0
ANSWER_SECONDS = 45.0
EVERY_RECENCY = ("day", "week", "month", "year")

_LONGEST_URL = 2000
_AD = re.compile(
    r"https?://(?:[\w-]+\.)*(?:duckduckgo\.com/y\.js|bing\.com/acli?c?k|google\.com/(?:aclk|pagead)"
    r"|googleadservices\.com/|ad\.doubleclick\.net/|search\.brave\.com/a/)"
)


class Hit(Struct):
    """One result, as one engine gave it."""

    title: str
    url: str
    snippet: str = ""
    date: str = ""
    number: int = 0
    """What an answer cites it by."""


class HitBatch(Struct):
    """One reply, parsed."""

    state: Status
    hits: list[Hit] = []
    next: Request | None = None
    """After hits, the request for the next page. With none, the request to make instead."""
    answer: str | None = None
    detail: str = ""
    retry_after: float | None = None
    """Set if the engine must rest: the seconds that it asked for, or 0 if it named none."""


class RequestContext(Struct, frozen=True):
    """What a request is built from. `page` counts the requests before it."""

    query: SearchQuery
    settings: Settings
    page: int = 0


class Engine(Struct, frozen=True, kw_only=True):
    """A source of results, how to ask it, and how often."""

    name: str
    index: str
    """Whose crawl it draws on. Only engines with different indexes can agree."""
    request: Callable[[RequestContext], Request]
    parse: Callable[[Response, RequestContext], HitBatch]
    kind: Literal["page", "api", "provider"] = "page"
    """A result page for people, a keyless API, or a provider that the user has set up."""
    budget: tuple[tuple[int, float], ...] = ((30, 600), (1, 0.25))
    """So many requests in so many seconds, which a keyless engine never exceeds."""
    pace: tuple[tuple[int, float], ...] = ()
    """Lower rates, which hold as long as another engine is free."""
    service: str = ""
    """Its name at the rate limiter, if a site reader or another engine shares its limits."""
    writes_answer: bool = False
    only_if_named: bool = False
    needs: str = ""
    """The setting that a provider needs."""
    site: str = ""
    """If set, it searches this site alone, and only stands in for the general engines."""
    suits: Callable[[SearchQuery], bool] = lambda _: True
    """Whether that site is likely to answer a query."""
    wait_for: str = ""
    """If set, the page is read in the browser, until this selector matches."""
    home_page: str = ""
    """If set, it is visited first for its cookies, unless the request's jar has some."""
    sends_decoys: bool = False
    """It answers suspected bots with results for something else."""
    ignores_recency: tuple[str, ...] = ()
    is_opaque: Callable[[str], bool] | None = None
    """Tells the links whose target only another request reveals."""

    @property
    def account(self) -> str:
        """A provider's limits are its key's, apart from those of a keyless engine of the same name."""
        return self.service or f"search {self.name} {self.needs}".strip()

    @property
    def usual_seconds(self) -> float:
        """After so long without an answer, another engine is asked as well."""
        return {"page": 1.5, "api": 2.5, "provider": 3.0}[self.kind]

    @property
    def timeout(self) -> float:
        if self.writes_answer:
            return ANSWER_SECONDS
        return PAGE_SECONDS if self.kind == "page" or self.site else API_SECONDS


class EngineOutcome(Struct, kw_only=True):
    """What an engine has given in one search. It grows as pages arrive."""

    name: str
    index: str
    status: Status = "late"
    hits: list[Hit] = []
    answer: str | None = None
    detail: str = ""
    retry_after: float | None = None
    """As in the last `HitBatch`."""
    requests: int = 0
    seconds: float = 0
    ignores_recency: bool = False
    """The engine can't filter by the recency asked for, so its hits without a date may be old."""

    @classmethod
    def of(cls, engine: Engine, **fields: Any) -> Self:
        return cls(name=engine.name, index=engine.index, **fields)

    @property
    def answered(self) -> bool:
        return self.status in ("ok", "partial", "empty")


def address(base: str, **parameters: object) -> str:
    """A URL with those parameters that have a value."""
    return f"{base}?{urlencode({name: value for name, value in parameters.items() if value})}"


def api_request(
    url: str, credentials: Mapping[str, str] = {}, body: dict[str, object] | None = None, **headers: str
) -> Request:
    """Redirects are not followed, as one would repeat a call that is paid for."""
    return Request(
        url,
        "POST" if body else "GET",
        {"accept": "application/json"} | headers,
        credentials,
        json=body and {name: value for name, value in body.items() if value},
        as_browser=False,
        follow=False,
    )


def without_tags(markup: str) -> str:
    """The text of a snippet that an API gives as HTML."""
    return html.unescape(re.sub(r"</?\w[^<>]*>", "", markup))


def link(href: str, base: str | None = None) -> Url | None:
    try:
        return parse_url(href.strip(), base) if href.strip() else None
    except WebpithError:
        return None


def hit(title: str | None, target: str, snippet: str | None = "", date: str | None = "", number: int = 0) -> Hit | None:
    """A tidy hit, given its unwrapped address. None for an ad, or for anything but a web address."""
    url = link(target)
    if url is None or len(target) > _LONGEST_URL or _AD.match(url.href):
        return None
    leading_date, snippet = split_date(one_line(snippet or "", SNIPPET_CHARS))
    href = url.href + (f"#{url.fragment}" if url.fragment and not url.fragment.startswith(":~:") else "")
    return Hit(
        one_line(title or "") or url.host, href, snippet, parse_date((date or "").strip()) or leading_date, number
    )


def page_batch(found: Iterable[Hit | None], *, blocked: object, empty: object = False) -> HitBatch:
    """Results come first, as good pages also hold the marks of a block."""
    if hits := [each for each in found if each]:
        return HitBatch("ok", hits)
    return HitBatch("blocked" if blocked else "empty" if empty else "unrecognised")


def api_batch(found: Iterable[Hit | None]) -> HitBatch:
    return page_batch(found, blocked=False, empty=True)
