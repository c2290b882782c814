"""The `ask_docs` tool, and how its answer reads as text."""

from itertools import groupby
from typing import TYPE_CHECKING

from webpith.call import Call
from webpith.operations.docs.options import DocsOptions
from webpith.operations.docs.results import DocsPassage
from webpith.operations.query.results import Pointer
from webpith.printable import one_line

from .passages import BriefLinks, render_pointers, short_heading, without_heading
from .spec import Reply, Tool, most_that_fit, reply_limit, untrusted

if TYPE_CHECKING:
    from webpith.runtime import Runtime


def render_answer(passages: list[DocsPassage], pointers: list[Pointer]) -> str:
    """Passages of one section share its label."""
    from webpith.content.passages.cutting import join_with_gaps

    parts = []
    for (heading, source), section in groupby(passages, lambda passage: (passage.heading, passage.source)):
        label = short_heading(heading, 3)
        texts = [without_heading(passage.text, label) for passage in section]
        parts += [f"## {label}\n{one_line(source, 500)}", join_with_gaps(texts)]
    return "\n\n".join([*parts, render_pointers(pointers)]).rstrip()


async def _run(runtime: "Runtime", options: DocsOptions, call: Call) -> Reply:
    from webpith.operations.docs.run import ask_docs

    docs = await ask_docs(runtime, options, call)
    notes, passages = [f"Note: {one_line(note, 600)}" for note in docs.notes], docs.results
    if docs.error:
        return Reply("\n".join([one_line(str(docs.error), 1500), *notes]), one_line(str(docs.error)), is_error=True)
    if not passages and not docs.pointers:
        return Reply("\n".join(notes), "Nothing found")
    for passage in passages:
        passage.text = runtime.shared(BriefLinks).shorten(passage.text, passage.source)

    def render(count: int) -> str:
        pointers = [Pointer(passage.heading, passage.source) for passage in passages[count:]] or docs.pointers
        return "\n".join([*notes, untrusted(render_answer(passages[:count], pointers))])

    limit = reply_limit(runtime.settings, options.max_chars)
    count = max(most_that_fit(len(passages), render, limit), 1)
    return Reply(render(count), short_heading((passages or docs.pointers)[0].heading, 2), is_unlimited=not limit)


TOOL = Tool(
    name="ask_docs",
    description="Answer from a package's docs, at this project's version, or a docs site or GitHub repo.",
    options=DocsOptions,
    shown={
        "source": "httpx, npm:zod@3 or URL",
        "query": "question or symbol",
        "also": "always give 2 rephrasings in the docs' likely words",
        "since": "changes after this version",
    },
    aliases={"q": "query", "question": "query", "symbol": "query", "queries": "also"}
    | dict.fromkeys(("url", "site", "package", "library", "repo"), "source"),
    example={"source": "httpx", "query": "retry a request", "also": ["transport retries", "connection retry count"]},
    run=_run,
)
