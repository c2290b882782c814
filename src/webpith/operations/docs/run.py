"""The `docs` operation: send a question to the site, the repository or the package that it names."""

import re

from webpith.call import Call
from webpith.content.passages import Question
from webpith.errors import WebpithError, invalid_argument
from webpith.runtime import Runtime
from webpith.system.net.urls import HAS_SCHEME, Url, parse_typed_url, tidy

from .options import DocsOptions
from .results import Docs

# `socket.io` and `zope.interface` are packages, and so is a Go module's path, so only these count without a scheme.
_PLAINLY_A_SITE = re.compile(
    r"(?:www|docs?)\.[\w-]+\.\w|[\w.-]+:\d+(?:/|$)|[\w.-]+\.readthedocs\.|[\w-]+\.github\.io", re.I
)
_MAY_BE_A_SITE = re.compile(r"(?:[\w-]+\.)+(?:[a-z]{2,}/|(?:com|org|net|io|dev|app|rs|sh|ai)$)", re.I)
_OWNER_AND_REPOSITORY = re.compile(r"[\w-]+/[\w.-]+(?:@[^/]+)?")


async def ask_docs(runtime: Runtime, options: DocsOptions, call: Call) -> Docs:
    """A wrong argument raises; any other failure is the result's `error`."""
    source = tidy(options.source)
    try:
        if url := _address(source):
            return await _ask_address(runtime, url, options, call)
        return await _ask_name(runtime, source, options, call)
    except WebpithError as error:
        if error.code == "invalid_argument":
            raise
        return Docs(error=error.failure)


def _address(source: str) -> Url | None:
    if not source:
        raise invalid_argument("`source` is empty.", "Give a site's URL, a GitHub repository or a package.")
    source = re.sub(r"^(?:github|gh):", "https://github.com/", source)
    is_address = ("://" in source and HAS_SCHEME.match(source)) or _PLAINLY_A_SITE.match(source)
    return parse_typed_url(source) if is_address else None


async def _ask_address(runtime: Runtime, url: Url, options: DocsOptions, call: Call) -> Docs:
    from .repository import is_repository, search_repository
    from .site import search_site

    if options.since:
        raise invalid_argument("`since` is for a package, not an address.", "Give the package's name as `source`.")
    question = Question(options.query, options.also)
    if not question.phrasings:
        raise invalid_argument("A site or repository needs a `query`.", "Map it to list its pages.")
    search = search_repository if is_repository(runtime, url) else search_site
    return (await search(runtime, url, question, options.max_chars, call)).as_docs(question, options.max_chars)


async def _ask_name(runtime: Runtime, source: str, options: DocsOptions, call: Call) -> Docs:
    """A package; if there is none of that name, the site or repository that it may be."""
    from .packages import ask_package

    address = f"github.com/{source}" if _OWNER_AND_REPOSITORY.fullmatch(source) else source
    may_be_address = bool(_MAY_BE_A_SITE.match(address)) and not options.since and bool(options.query.strip())
    try:
        docs = await ask_package(runtime, options, call)
    except WebpithError as error:
        if not may_be_address:
            raise
        docs = Docs(error=error.failure)
    if docs.error and not docs.version and may_be_address and not call.cancelled:
        return await _ask_address(runtime, parse_typed_url(address), options, call)
    return docs
