"""Choose what each page shows, within its own budget and the reply's. Pure, and run in a worker."""

from collections.abc import Sequence
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from webpith.content import passages
from webpith.content.markdown.links import drop_links
from webpith.content.markdown.text import plain_text
from webpith.content.passages import Budget, View
from webpith.document import Document
from webpith.printable import clipped

_WIDEST_CHARACTER = 4  # bytes: with less, reading on by offset might never advance


class ViewOptions(Struct, frozen=True):
    """The options that choose a part. A worker that got all of a fetch's options would have to load all of fetch."""

    format: str = "markdown"
    query: str = ""
    also: list[str] = []
    section: str = ""
    offset: int | None = None
    links: bool = True
    budget: Budget = Budget()
    """For each page."""


class ReadPage(Struct):
    url: str
    document: Document
    fragment: str
    is_section: bool = False
    """The document is already the section that was asked for."""


def choose_views(sources: Sequence[ReadPage], options: ViewOptions, room: int | None) -> list[View]:
    """`room` is the bytes that all pages may take together."""
    budget = options.budget
    if options.query and not options.section and not any(source.document.is_data for source in sources):
        pages = [(source.url, source.document) for source in sources]
        total = None if room is None else Budget(bytes=room)
        views = passages.answer(pages, options.query, _passage_budget(budget), total, also=options.also)
    else:
        views = [_view(source, options, budget) for source in sources]
        sizes = [len(view.content.encode()) for view in views]
        if room is not None:  # the caller has allowed for one note a page, on how to go on
            room = max(room - sum(len(f"Note: {note}\n".encode()) for view in views for note in view.notes[1:]), 0)
        if room is not None and sum(sizes) > room:
            for index, share in enumerate(passages.share(sizes, room)):
                if share < sizes[index]:
                    views[index] = _view(sources[index], options, Budget(budget.chars, max(share, _WIDEST_CHARACTER)))
    for source, view in zip(sources, views, strict=True):
        if source.document.verbatim:
            continue
        if options.format == "text":
            view.content = plain_text(view.content)
        elif not options.links:
            view.content = drop_links(view.content)
    return views


def _passage_budget(budget: Budget) -> Budget:
    """With no budget, "the passages that answer" would be every passage that shares a word with the query."""
    return budget if budget.chars or budget.bytes else Budget(8000)


def _view(source: ReadPage, options: ViewOptions, budget: Budget) -> View:
    document = source.document
    if source.is_section:
        options = replace(options, section="")
    if document.is_data and (view := _data_view(source, options, budget)):
        return view
    if options.query and not options.section:
        return passages.answer([(source.url, document)], options.query, _passage_budget(budget), also=options.also)[0]
    if options.format == "outline":
        return passages.outline(document, budget)
    notes = []
    name = options.section or (source.fragment if options.format in ("markdown", "text") else "")
    if name:
        found = passages.find_section(document, name, exact=not options.section)
        if isinstance(found, tuple):
            return _section(source, found, options, budget)
        if options.section and not passages.has_sections(document):
            view = _view(source, replace(options, section="", query=options.query or name), budget)
            view.notes.insert(0, "The page has no sections, so it was searched.")
            return view
        if options.section:
            view = passages.outline(document, budget)
            nearest = f" Nearest: {'; '.join(clipped(title, 40) for title in found[:4])}." if found else ""
            view.notes.insert(0, f'No section is named "{clipped(name, 60)}", so this is the outline.{nearest}')
            return view
        notes.append(f"#{clipped(unquote(name), 60)} names nothing on this page, so this is the page from its start.")
    if options.offset is None and options.format in ("markdown", "text"):
        view = passages.opening(document, budget)
    else:
        view = passages.window(document, options.offset or 0, budget)
    view.notes += notes if not options.offset else []
    return view


def _data_view(source: ReadPage, options: ViewOptions, budget: Budget) -> View | None:
    from webpith.content.data.views import data_view

    return data_view(
        source.document,
        budget,
        question=passages.Question(options.query, options.also) if options.query else None,
        name=options.section or ("" if options.query else source.fragment),
        offset=options.offset or 0,
        as_outline=options.format == "outline",
    )


def _section(source: ReadPage, span: tuple[int, int], options: ViewOptions, budget: Budget) -> View:
    if options.query:
        page = source.url, source.document
        return passages.answer([page], options.query, _passage_budget(budget), span=span, also=options.also)[0]
    start, end = span
    offset = options.offset or 0
    if offset >= end:  # positions are the page's, and this one lies past the section
        return passages.window(source.document, offset, budget)
    return passages.window(source.document, max(start, offset), budget, end)
