"""`webpith fetch`."""

import sys
from typing import Any

import click

from webpith.errors import invalid_argument
from webpith.operations.fetch.options import FetchOptions
from webpith.operations.fetch.results import Page
from webpith.operations.fetch.run import fetch
from webpith.printable import printable
from webpith.tools.fetch import header
from webpith.tools.problems import render_problems

from .inputs import gather_urls
from .operation import operation, say, warn


def _prepare(values: dict[str, Any]) -> None:
    given, lists = values.get("urls", ()), values.pop("input", ())
    if not given and not lists and not sys.stdin.isatty():
        given = ("-",)
    values["urls"] = gather_urls(given, lists)
    if not values["urls"]:
        raise invalid_argument("No URL was given.", "Try: webpith fetch https://example.com")


def _show(pages: list[Page], options: FetchOptions) -> None:
    for page in pages:
        warn(header(page))
        if problems := render_problems(page.error, page.problems):
            print(printable(problems), file=sys.stderr)
        if (page.error and not page.content) or options.compile:
            continue
        if options.format == "raw" and not sys.stdout.isatty():
            sys.stdout.write(page.content)
        else:
            say(page.content.rstrip("\n") + "\n\n" if len(pages) > 1 else page.content)
    if options.compile and any(not page.error for page in pages):
        warn(f"Compiled into {options.compile}")


command = operation(
    "fetch",
    "Read URLs, saved ids or local files. With `-`, URLs come from standard input.",
    FetchOptions,
    fetch,
    argument="urls",
    show=_show,
    succeeded=lambda pages: not any(page.error for page in pages),
    prepare=_prepare,
    extra=(click.Option(["-i", "--input"], multiple=True, metavar="FILE", help="A file with one URL a line."),),
)
