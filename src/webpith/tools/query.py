"""The `query_saved` tool, and how its passages read as text."""

from typing import TYPE_CHECKING

from webpith.call import Call
from webpith.operations.query.options import QueryOptions
from webpith.operations.query.results import Pointer, SavedPassage
from webpith.printable import one_line

from .passages import BriefLinks, render_pointers, without_heading
from .spec import Reply, Tool, most_that_fit, reply_limit, untrusted

if TYPE_CHECKING:
    from webpith.runtime import Runtime


def render_passages(passages: list[SavedPassage], pointers: list[Pointer]) -> str:
    """A page's file is named once, with its first passage."""
    parts, named = [], set()
    for number, passage in enumerate(passages, 1):
        source = one_line(passage.source, 500)
        if passage.path not in named:
            source += f" | {passage.path}"
            named.add(passage.path)
        label = one_line(passage.heading, 300)
        parts.append(f"[{number}] {label}\n{source}\n\n{without_heading(passage.text, label)}")
    return "\n\n".join([*parts, render_pointers(pointers)]).rstrip()


async def _run(runtime: "Runtime", options: QueryOptions, call: Call) -> Reply:
    from webpith.operations.query.run import query_saved

    found = await query_saved(runtime, options, call)
    notes, passages = [f"Note: {one_line(note, 400)}" for note in found.notes], found.results
    if not passages:
        return Reply("\n".join(notes), "Nothing found")
    for passage in passages:
        passage.text = runtime.shared(BriefLinks).shorten(passage.text, passage.url)

    def render(count: int) -> str:
        if count == len(passages):
            return "\n".join([*notes, untrusted(render_passages(passages, found.pointers))])
        cut = f"Note: The reply had room for {count} of {len(passages)} passages."
        return "\n".join([*notes, cut, untrusted(render_passages(passages[:count], []))])

    count = max(most_that_fit(len(passages), render, reply_limit(runtime.settings)), 1)
    more = f" and {count - 1} more" if count > 1 else ""
    return Reply(render(count), one_line(passages[0].heading or passages[0].url, 100) + more)


TOOL = Tool(
    name="query_saved",
    description="Search all pages fetched or pulled so far, offline. Returns the best passages with sources.",
    options=QueryOptions,
    shown={"query": "", "also": "2 rephrasings", "site": "host or URL", "folder": "of a pull"},
    aliases={"q": "query", "question": "query", "url": "site", "host": "site", "domain": "site"}
    | {"path": "folder", "out": "folder", "max_results": "limit"},
    example={"query": "retry limit", "site": "docs.example.com"},
    uses_network=False,
    run=_run,
)
