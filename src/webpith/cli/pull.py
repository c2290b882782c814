"""`webpith pull`."""

from typing import Any

import click
import msgspec

from webpith.errors import invalid_argument
from webpith.operations.crawl.options import PullOptions
from webpith.operations.crawl.pull import pull
from webpith.operations.crawl.results import PullReport
from webpith.tools.pull import details, headline

from .inputs import gather_urls, read_text
from .operation import operation, say, warn


def _prepare(values: dict[str, Any]) -> None:
    values["url"] = gather_urls(values.get("url", ()), values.pop("input", ()))
    values["routes"] = [route for text in values.get("routes", ()) for route in _routes(text.strip())]


def _routes(text: str) -> list[Any]:
    """JSON for one route or a list of them, or the name of a file that holds it."""
    try:
        routes = msgspec.json.decode(text if text.startswith(("[", "{")) else read_text(text))
    except (msgspec.DecodeError, RecursionError) as error:
        hint = """Write it as '[{"pattern": "/api/*", "selector": "main"}]'."""
        raise invalid_argument(f"`routes` is not JSON: {error}.", hint) from None
    return routes if isinstance(routes, list) else [routes]


def _show(report: PullReport, _: PullOptions) -> None:
    first, *rest = headline(report)
    for line in details(report, None) + rest:
        warn(line)
    say(first)


command = operation(
    "pull",
    "Crawl a site into markdown files, and index it. Run it again to resume or update.",
    PullOptions,
    pull,
    argument="url",
    show=_show,
    succeeded=lambda report: report.succeeded,
    prepare=_prepare,
    extra=(click.Option(["-i", "--input"], multiple=True, metavar="FILE", help="A file with one start URL a line."),),
)
