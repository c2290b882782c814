"""The arguments of a fetch, each on its way to becoming a result."""

from msgspec import Struct
from msgspec.structs import replace

from webpith.call import Call
from webpith.document import Document
from webpith.errors import WebpithError, failure, failure_of
from webpith.reading.cache import Loaded, recent_ids
from webpith.reading.targets import Target, parse_target
from webpith.runtime import Runtime
from webpith.sites.catalog import page_address_of
from webpith.system.net.urls import Url

from .options import FetchOptions
from .results import Page

TOOL_URLS = 16


class FetchEntry(Struct):
    """One argument: its result, and what is needed to give that its content."""

    page: Page
    fragment: str = ""
    document: Document | None = None
    """In the format asked for, once it is read."""
    is_section: bool = False
    """`section` named a file in an archive, and `document` is that file."""

    def succeed(self, loaded: Loaded, document: Document) -> None:
        page, snapshot = self.page, loaded.snapshot
        self.document = document
        page.final_url, page.status, page.via = snapshot.final_url, snapshot.status, snapshot.via
        page.title, page.media_type = snapshot.document.title, snapshot.media_type
        page.id, page.path, page.problems = snapshot.id or None, snapshot.path or None, snapshot.problems
        page.total_chars, page.notes = len(document.markdown), [*snapshot.document.notes, *loaded.notes]
        if not document.markdown.strip() and not page.notes:
            page.notes.append("The page has no text.")

    def fail(self, error: Exception, options: FetchOptions) -> None:
        page = self.page
        page.error = failure_of(error)
        if isinstance(error, WebpithError):
            page.status, page.problems = error.status, error.problems
        if options.format == "raw" and (body := page.error.detail):  # as content, it can be cut and paged
            self.document, self.fragment = Document(markdown=body, verbatim=True), ""
            page.total_chars, page.error = len(body), replace(page.error, detail="")


async def group_by_target(
    runtime: Runtime, entries: list[FetchEntry], options: FetchOptions, call: Call
) -> list[tuple[Target, list[FetchEntry]]]:
    """A page that is named twice, or with two fragments, is read once."""
    groups: dict[object, tuple[Target, list[FetchEntry]]] = {}
    for index, (argument, entry) in enumerate(zip(options.urls, entries, strict=True)):
        if call.by_model and index >= TOOL_URLS:
            entry.page.error = failure("skipped", f"A call reads {TOOL_URLS} URLs.")
            continue
        try:
            target, entry.fragment = parse_target(argument, files=not call.by_model)
        except WebpithError as error:
            hint = f"{error.failure.hint} {await recent_ids(runtime) if argument.strip().isalnum() else ''}".strip()
            entry.page.error = failure(
                error.code, runtime.secrets.redact(error.failure.message), hint, phase="input", retryable=False
            )
            continue
        key = (page_address_of(target), target.login) if isinstance(target, Url) else target
        groups.setdefault(key, (target, []))[1].append(entry)
    return list(groups.values())
