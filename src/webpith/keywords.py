"""The keywords of `Web` and its methods, for type checkers and editors.

Written by scripts/generate.py: edit the declarations, not this file.
"""

from asyncio import Event
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any, Literal, TypedDict

from .call import Progress


class CallKeywords(TypedDict, total=False):
    progress: Callable[[Progress], object] | None
    """Is called with each step of the work."""
    cancel: Event | None
    """Set it to stop the work and get what is finished."""


class SettingsKeywords(TypedDict, total=False):
    home: str | PathLike[str] | None
    """The store's folder; by default the platform's user data folder."""
    pages_dir: str | PathLike[str] | None
    """Where page files go instead of the store's folder."""
    project: str | PathLike[str] | None
    """The project's folder; by default the repository around the cwd."""
    verbose: bool | None
    """Trace requests, routes and the cache on standard error."""
    cache_mb: float | None
    """Size of the page cache; the least used pages go first."""
    timeout: float | None
    """Seconds for a fetch."""
    concurrency: int | None
    """Pages read at once."""
    max_chars: int | None
    """Characters a page in a tool's reply."""
    reply_bytes: int | None
    """Bytes in a tool's reply."""
    tools: Iterable[str] | None
    """Tools to offer, or `lean`; by default all."""
    allow_hosts: Iterable[str] | None
    """Private hosts, addresses or ranges to allow."""
    hosts: Mapping[str, Any] | None
    """Headers and cookies for a host."""
    proxy: str | None
    """HTTP or SOCKS proxy for everything, ahead of the three below."""
    https_proxy: str | None
    """Proxy for https."""
    http_proxy: str | None
    """Proxy for http."""
    all_proxy: str | None
    """Proxy where neither of those is set."""
    no_proxy: Iterable[str] | None
    """Hosts and ranges to reach directly."""
    ca_file: str | PathLike[str] | None
    """PEM file of authorities to trust instead of the system's."""
    ca_dir: str | None
    """Folders of PEM files of authorities to trust as well."""
    profile: Literal["chrome", "edge", "firefox", "safari"] | None
    """The browser whose TLS and HTTP/2 fingerprint is used."""
    os: Literal["android", "ios", "linux", "macos", "windows"] | None
    """The operating system that the fingerprint claims."""
    contact: str | None
    """Your address, for APIs that want one in the User-Agent."""
    crawl_rate: float | None
    """Requests a second to one host in a crawl; 0 lifts it."""
    browser_headless: bool | None
    """False shows the window."""
    browser_channel: Literal["", "chrome", "chromium", "msedge"] | None
    """The browser to use; empty means Playwright's own."""
    browser_path: str | PathLike[str] | None
    """The browser's executable, if it is somewhere unusual."""
    browser_no_sandbox: bool | None
    """Turns Chromium's sandbox off."""
    browser_idle: float | None
    """Idle seconds after which the browser closes."""
    fallbacks: Iterable[Literal["archive", "jina"]] | None
    """Third parties to try when a page can't be read."""
    prefer_jina: bool | None
    """Ask Jina before the site itself."""
    allow_bypass: bool | None
    """Let calls use `bypass`."""
    bypass_order: Iterable[Literal["archive", "crawler", "no-cookies", "no-scripts", "referer"]] | None
    """What `bypass` tries."""
    jina_api_key: str | None
    """Optional key for Jina Reader."""
    engines: Iterable[str] | None
    """Keyless search engines to use; by default all."""
    ranking: str | PathLike[str] | None
    """Default ranking of search: a profile or a file of rules."""
    exa_api_key: str | None
    """Key for Exa."""
    perplexity_api_key: str | None
    """Key for Perplexity."""
    brave_api_key: str | None
    """Key for Brave's search API."""
    searxng_url: str | None
    """Address of your SearXNG instance."""
    github_token: str | None
    """Token for GitHub's API."""
    github_cli: bool | None
    """Without a token, use the login of GitHub's `gh` command."""
    github_private: bool | None
    """Read private repositories and security alerts."""
    github_hosts: Iterable[str] | None
    """Your own GitHub Enterprise hosts."""
    gitlab_hosts: Iterable[str] | None
    """Your own GitLab hosts."""
    context7_api_key: str | None
    """Optional key for Context7."""


class FetchKeywords(CallKeywords, total=False):
    format: Literal["aria", "chunks", "diff", "html", "json", "markdown", "outline", "raw", "screenshot", "text"] | None
    """The form of the content."""
    via: Literal["archive", "auto", "browser", "http", "jina"] | None
    """The route; `http` is one request and its redirects."""
    query: str | None
    """Give the passages that answer this."""
    also: Iterable[str] | None
    """Other phrasings of `query`, in the words that the page may use."""
    section: str | None
    """Give one section, by heading or #fragment."""
    offset: int | None
    """Go on from this position, in the version already read."""
    whole: bool | None
    """Keep the entire body, not only the main content."""
    selector: str | None
    """Keep only what this CSS selector matches."""
    links: bool | None
    """Keep the addresses of links and images."""
    max_chars: int | None
    """Characters a page; by default the whole page."""
    max_tokens: int | None
    """Tokens a page, at four bytes each."""
    cache: Literal["auto", "only", "refresh"] | None
    """`refresh` reads again; `only` stays offline."""
    timeout: float | None
    """Seconds for the call; by default 30 for every 16 URLs."""
    concurrency: int | None
    """Pages read at once; by default 8."""
    reader: str | None
    """The site reader to use, or `none` for the page itself."""
    wait_for: str | None
    """Wait in the browser until this CSS selector matches."""
    scroll: bool | None
    """Scroll in the browser, to load lazy content."""
    bypass: bool | None
    """Try other ways past a paywall, if the settings allow it."""
    language: str | None
    """The language of a video's transcript, such as `de`."""
    profile: Literal["chrome", "edge", "firefox", "safari"] | None
    """The browser whose fingerprint is used."""
    os: Literal["android", "ios", "linux", "macos", "windows"] | None
    """The operating system that the fingerprint claims."""
    chunk_tokens: int | None
    """Size of a chunk."""
    chunk_overlap: int | None
    """Tokens that a chunk repeats from the one before."""
    compile: str | PathLike[str] | None
    """Also write the pages to this one file, with contents and sources."""
    compile_tokens: int | None
    """Budget for that file."""


class SearchKeywords(CallKeywords, total=False):
    limit: int | None
    """Results to return."""
    mode: Literal["answer", "resources"] | None
    """`answer` asks Perplexity for an answer with citations."""
    provider: str | None
    """Use this one provider or engine, with no fallback."""
    engines: Iterable[str] | None
    """Use only these engines; the keyless ones start together."""
    include_domains: Iterable[str] | None
    """Only these domains, with their subdomains."""
    exclude_domains: Iterable[str] | None
    """None of these domains."""
    recency: Literal["day", "month", "week", "year"] | None
    """Only results of the last day, week, month or year."""
    region: str | None
    """The country to search from, such as `de`."""
    language: str | None
    """The language of the results, such as `de`."""
    ranking: str | PathLike[str] | None
    """`docs-first`, `research`, `news-balanced`, or a file of rules."""
    reddit: bool | None
    """Search Reddit as well."""
    browser: bool | None
    """Let Google and Reddit be searched through the browser."""
    fallbacks: bool | None
    """False makes one request, to the first provider or engine."""
    fetch_top: int | None
    """Also read this many of the top pages."""
    max_chars: int | None
    """Characters for each page that is read."""
    cache: Literal["auto", "refresh"] | None
    """`refresh` searches again."""


class DocsKeywords(CallKeywords, total=False):
    also: Iterable[str] | None
    """Other phrasings of `query`, in the words that the docs may use."""
    since: str | None
    """Give what changed in a package after this version."""
    max_chars: int | None
    """Characters for all results, sources included."""


class MapKeywords(CallKeywords, total=False):
    query: str | None
    """List the pages whose address or title fits this, best first."""
    limit: int | None
    """Pages to list."""
    scope: Literal["folder", "host"] | None
    """The start page's folder, or its whole host."""
    include: Iterable[str] | None
    """Only addresses that match one of these patterns, such as /api/*."""
    exclude: Iterable[str] | None
    """No address that matches one of these patterns."""
    timeout: float | None
    """Seconds for the call; by default 30."""


class PullKeywords(CallKeywords, total=False):
    out: str | PathLike[str] | None
    """The folder to write; by default one in the store."""
    max_pages: int | None
    """Pages to pull."""
    depth: int | None
    """Links to follow in a row; 0 is the start page alone."""
    scope: Literal["folder", "host"] | None
    """The start page's folder, or its whole host."""
    include: Iterable[str] | None
    """Only addresses that match one of these patterns, such as /api/*."""
    exclude: Iterable[str] | None
    """No address that matches one of these patterns."""
    via: Literal["archive", "auto", "browser", "http", "jina"] | None
    """The route; `http` never falls back on another."""
    selector: str | None
    """Keep only what this CSS selector matches."""
    routes: Iterable[Mapping[str, Any]] | None
    """Each a `pattern` with its own `via`, `profile`, `os`, `reader` or `selector`."""
    adaptive: bool | None
    """Find a selector's element again after a redesign."""
    bypass: bool | None
    """Try other ways past a paywall, if the settings allow it."""
    compile: bool | None
    """Also write all pages as one file, _compiled.md."""
    compile_tokens: int | None
    """Budget for that file."""
    concurrency: int | None
    """Pages of one host read at once."""
    timeout: float | None
    """Seconds after which to stop; a new pull resumes."""
    cluster: str | None
    """Read pages on the workers of the Dask scheduler at this address."""
    reindex: bool | None
    """Read no site: rebuild the search index from the files in `out`."""
    accept: bool | None
    """Apply changes that look like a notice in place of the pages."""
    restore: bool | None
    """Read no site: put back what the last pull replaced or removed."""


class QueryKeywords(CallKeywords, total=False):
    also: Iterable[str] | None
    """Other phrasings of `query`, in the words that the pages may use."""
    limit: int | None
    """Give this many passages, however weak."""
    site: str | None
    """Search only this host and its subdomains, or under this URL."""
    folder: str | PathLike[str] | None
    """Search only the pages pulled into this folder."""


class ResearchKeywords(CallKeywords, total=False):
    queries: Iterable[str] | None
    """Up to six sub-queries."""
    max_sources: int | None
    """Sources to read."""
    include_domains: Iterable[str] | None
    """Search only these sites."""
    exclude_domains: Iterable[str] | None
    """Leave these sites out."""
    recency: Literal["day", "month", "week", "year"] | None
    """Only pages this new."""
    max_chars: int | None
    """Characters of quoted passages in all."""
    bundle: bool | None
    """Write the evidence and its sources to a folder."""
    out: str | PathLike[str] | None
    """That folder, or a bundle to add to; by default a new one in the store."""
    timeout: float | None
    """Seconds for the call."""


class CheckKeywords(CallKeywords, total=False):
    bundle: str | PathLike[str] | None
    """The research bundle whose [numbers] the draft cites."""
    timeout: float | None
    """Seconds for the call."""


class UseKeywords(CallKeywords, total=False):
    steps: Iterable[Mapping[str, Any]] | None
    """What to do, in order: each is {do, target, value}, or those as words."""
    query: str | None
    """Give the passages that answer this, in place of what changed."""
    section: str | None
    """Give one section, in place of what changed."""
    max_chars: int | None
    """Characters of the page's text."""
    timeout: float | None
    """Seconds for the call; by default 60."""


class StatusKeywords(CallKeywords, total=False):
    live: bool | None
    """Also try each search engine, provider and site reader."""


class CacheKeywords(CallKeywords, total=False):
    limit: int | None
    """Pages to list, the most recently used first."""
    max_mb: float | None
    """Prune down to this size; by default `cache_mb`."""
    unused_days: float | None
    """Also prune what was not used for this long."""
    all: bool | None
    """Prune all pages and packages; pulled sites stay."""
