"""A query and its filters, checked and canonicalised."""

import calendar
import re
import time
from datetime import UTC, date, datetime, timedelta

from msgspec import Struct

from webpith.content.addresses import site_name
from webpith.errors import WebpithError, invalid_argument
from webpith.printable import one_line, printable
from webpith.system.net.urls import parse_url, tidy

from .options import DEFAULT_LIMIT, Recency, SearchOptions

MAX_QUERY_CHARS = 2000
MAX_DOMAINS = 1000

_ENGINE_QUERY_CHARS = 390  # Brave takes 400, DuckDuckGo 500
_SITE_OPERATORS = 8
_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
_HOMES = "en-us ja-jp ko-kr zh-cn sv-se da-dk cs-cz el-gr uk-ua vi-vn he-il hi-in ar-sa et-ee sl-si nb-no"
_HOME_OF = dict(pair.split("-") for pair in _HOMES.split())
_LOCALE = re.compile(r"([a-z]{2})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}))?")
_SITE = re.compile(r"(?<![^\s(])(-?)site:(?:https?://)?(?:\*?\.)?([\w.-]+)(/[^\s)]*)?")


class SearchQuery(Struct, frozen=True, kw_only=True):
    """What the user typed, with its filters in canonical form."""

    typed: str
    limit: int = DEFAULT_LIMIT
    include: tuple[str, ...] = ()
    """Hosts, each perhaps with the start of a path."""
    exclude: tuple[str, ...] = ()
    recency: Recency | None = None
    region: str = ""
    language: str = ""
    single_request: bool = False
    """No other engine, endpoint or page may be tried after the first."""

    @property
    def with_operators(self) -> str:
        """The query for engines that take domains only as `site:` operators, which go in as far as they fit."""
        text = self.typed
        if len(text) > _ENGINE_QUERY_CHARS:
            text = text[:_ENGINE_QUERY_CHARS].rsplit(" ", 1)[0]
        sites = " OR ".join(f"site:{domain}" for domain in self.include[:_SITE_OPERATORS])
        if sites and len(self.include) <= _SITE_OPERATORS:
            sites = f"({sites})" if len(self.include) > 1 else sites
            text = f"{text[: max(_ENGINE_QUERY_CHARS - len(sites), 100)]} {sites}"
        for domain in self.exclude[:_SITE_OPERATORS]:
            if len(longer := f"{text} -site:{domain}") <= _ENGINE_QUERY_CHARS:
                text = longer
        return text

    @property
    def is_cut(self) -> bool:
        return not self.with_operators.startswith(self.typed)

    @property
    def words(self) -> str:
        """The query without operators, and without the words that it rules out."""
        return " ".join(re.sub(r"(?<![^\s(])(?:-\w\S*|(?:site|filetype|ext|inurl):\S+|OR\b)", " ", self.typed).split())

    @property
    def since(self) -> date | None:
        return today() - timedelta(_DAYS[self.recency]) if self.recency else None

    @property
    def since_timestamp(self) -> int | None:
        return calendar.timegm(self.since.timetuple()) if self.since else None

    @property
    def country(self) -> str:
        """The region, or the usual one for the language."""
        return self.region or _HOME_OF.get(self.language, self.language)

    @property
    def allowed_sites(self) -> list[str]:
        """The hosts of `site:` operators. Their paths are left to the engines, which take any prefix for one."""
        return [host for minus, host, _ in self._site_operators if not minus]

    @property
    def wanted_domains(self) -> list[str]:
        return [*self.include, *self.allowed_sites]

    @property
    def unwanted_domains(self) -> list[str]:
        return [*self.exclude, *(host + path.rstrip("/") for minus, host, path in self._site_operators if minus)]

    @property
    def _site_operators(self) -> list[tuple[str, str, str]]:
        unquoted = re.sub(r'"[^"]*"', " ", self.typed).lower()
        return [(minus, host.strip("."), path) for minus, host, path in _SITE.findall(unquoted)]


def today() -> date:
    return datetime.fromtimestamp(time.time(), UTC).date()


def make_query(options: SearchOptions) -> SearchQuery:
    query = " ".join(printable(options.query).replace("\ufeff", "").split())
    if not query:
        raise invalid_argument("`query` is empty.", "Give a few words to search for.")
    if len(query) > MAX_QUERY_CHARS:
        raise invalid_argument(
            f"`query` is longer than {MAX_QUERY_CHARS:,} characters.", "Keep only the most specific words."
        )
    include = parse_domains("include_domains", options.include_domains)
    exclude = parse_domains("exclude_domains", options.exclude_domains)
    if max(len(include), len(exclude)) > MAX_DOMAINS:
        raise invalid_argument(f"A filter takes at most {MAX_DOMAINS:,} domains.")
    language, language_region = _locale("language", options.language, "de or pt-BR")
    first, second = _locale("region", options.region, "us or de")
    # A region comes as `de`, as `en-GB`, or in DuckDuckGo's order as `uk-en`.
    is_reversed = second == "en" or _HOME_OF.get(second) == first or first in ("us", "ca", "ch", "br", "mx", "at", "be")
    is_reversed = is_reversed and options.region.islower()
    region = (first if is_reversed or not second else second) or language_region
    return SearchQuery(
        typed=query,
        limit=options.limit,
        include=include,
        exclude=exclude,
        recency=options.recency,
        region={"uk": "gb", "wt": ""}.get(region, region),
        language=language,
        single_request=not options.fallbacks,
    )


def split_list(values: list[str]) -> list[str]:
    """Items as people give them: repeated, or in one string with commas or spaces."""
    return list(dict.fromkeys(filter(None, map(tidy, " ".join(values).lower().replace(",", " ").split()))))


def parse_domains(name: str, values: list[str]) -> tuple[str, ...]:
    domains = []
    for value in split_list(values):
        try:
            url = parse_url("https://" + re.sub(r"^(?:site:)?(?:https?://)?(?:\*?\.)?", "", value))
        except WebpithError:
            url = None
        if url is None or not re.fullmatch(r"\w[\w.-]*", url.host):
            raise invalid_argument(f'"{one_line(value, 60)}" in `{name}` is not a domain.', "Write it as example.com.")
        domains.append(site_name(url.host) + url.path.rstrip("/*"))
    return tuple(sorted(set(domains)))


def _locale(name: str, value: str, example: str) -> tuple[str, str]:
    if not value.strip():
        return "", ""
    if not (found := _LOCALE.fullmatch(value.strip().lower())):
        raise invalid_argument(f'`{name}` is wrong: "{one_line(value, 30)}".', f"Give a two-letter code: {example}.")
    return found[1], found[2] or ""
