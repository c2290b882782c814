"""Wikipedia's own search, in the language asked for."""

from urllib.parse import quote

from msgspec import Struct, json

from webpith.operations.search.keywords import is_about_code, keywords
from webpith.operations.search.query import SearchQuery
from webpith.system.net.messages import Request, Response

from .contract import Engine, HitBatch, RequestContext, address, api_batch, api_request, hit, without_tags


class _Article(Struct):
    title: str
    snippet: str = ""
    timestamp: str = ""


class _Search(Struct):
    search: list[_Article]


class _Reply(Struct):
    query: _Search


def _origin(query: SearchQuery) -> str:
    return f"https://{query.language or 'en'}.wikipedia.org"


def _request(context: RequestContext) -> Request:
    query = context.query
    words = " ".join(keywords(query))
    url = address(
        f"{_origin(query)}/w/api.php", action="query", list="search", format="json", srsearch=words, srlimit=query.limit
    )
    return api_request(url)


def _parse(response: Response, context: RequestContext) -> HitBatch:
    articles = json.decode(response.text, type=_Reply).query.search
    base = f"{_origin(context.query)}/wiki/"
    return api_batch(
        hit(
            each.title,
            base + quote(each.title.replace(" ", "_"), safe="/():,"),
            without_tags(each.snippet),
            each.timestamp,
        )
        for each in articles
    )


ENGINE = Engine(
    name="wikipedia",
    index="wikipedia",
    request=_request,
    parse=_parse,
    kind="api",
    budget=((10, 60),),
    service="wikipedia.org",
    site="wikipedia.org",
    suits=lambda query: not is_about_code(query) and len(keywords(query)) <= 5,
)
