"""Research from end to end, under one deadline. What is in by then is kept."""

import asyncio
import time

from msgspec.structs import replace

from webpith.call import Call
from webpith.content.passages import share
from webpith.document import Document
from webpith.errors import WebpithError
from webpith.runtime import Runtime
from webpith.system.workers.pool import THREAD_CHARS

from .bundle import Bundle, add_to_bundle, bundle_folder, remember
from .evidence import choose_evidence
from .gathering import Gathering, timestamp
from .options import ResearchOptions
from .results import Gap, Research, Source

_RANKED_CHARS = 4_000_000
_TOOL_SECONDS = 45.0  # some clients give up on a tool after a minute
_CHOOSING_SECONDS = 4.0  # of the deadline, for ranking that many


async def research(runtime: Runtime, options: ResearchOptions, call: Call) -> Research:
    queries = options.all_queries
    runtime.secrets.refuse(" ".join(queries))
    root = bundle_folder(runtime, options.out, options.question, by_model=call.by_model) if options.bundle else None
    if root:
        await asyncio.to_thread(Bundle, root)  # a folder that can't take the result is refused before the work
    timeout = min(options.timeout, _TOOL_SECONDS) if call.by_model else options.timeout
    seconds = timeout - min(timeout / 10, _CHOOSING_SECONDS)
    gathering = Gathering(runtime, options, call, time.monotonic() + seconds)
    await call.run_all([gathering.run()], seconds)
    pages = gathering.pages
    notes = [f"{source.url}: {note}" for source, document in pages if document.wall for note in document.notes]
    ranked = _cut_for_ranking(pages, notes)
    is_large = sum(len(document.markdown) for _, document in ranked) > THREAD_CHARS
    evidence = await runtime.workers.run(choose_evidence, ranked, queries, options.max_chars, isolate=is_large)
    answered = {query for item in evidence for query in item.queries}
    result = Research(
        question=options.question.strip(),
        queries=queries,
        evidence=evidence,
        gaps=[Gap(query, _why_not(query, gathering)) for query in queries if query not in answered],
        sources=gathering.sources,
        notes=notes,
    )
    if not gathering.finished:
        result.notes.append(f"{'Cancelled' if call.cancelled else 'Time ran out'}: this is what had arrived by then.")
    if root and (pages or options.out):
        texts = {source.hash: document.markdown for source, document in pages}
        try:
            await asyncio.to_thread(add_to_bundle, root, result, texts, timestamp())
        except WebpithError as error:
            result.notes.append(f"The bundle is not complete. {error}")
    if not gathering.finished and not call.cancelled:
        adding = f" and out={result.bundle}" if result.bundle else ""
        result.notes.append(f"To go on, ask again with the `queries` that are still open{adding}.")
    # Numbers in a draft mean the latest research's: without a bundle they must not fall to an older one.
    await remember(runtime, result.bundle)
    return result


def _cut_for_ranking(pages: list[tuple[Source, Document]], notes: list[str]) -> list[tuple[Source, Document]]:
    """The longest pages cut, so that ranking ends in time."""
    cut = []
    sizes = share([len(document.markdown) for _, document in pages], _RANKED_CHARS)
    for (source, document), size in zip(pages, sizes, strict=True):
        if size < len(document.markdown):
            notes.append(f"{source.url}: only its first {size:,} characters were searched; fetch it with `query`.")
            anchors = [anchor for anchor in document.anchors if max(anchor.start, anchor.end) < size]
            document = replace(document, markdown=document.markdown[:size], anchors=anchors)
        cut.append((source, document))
    return cut


def _why_not(query: str, gathering: Gathering) -> str:
    if query not in gathering.searched:
        return "Its search did not finish."
    read = "No passage of the sources read is close enough to it." if gathering.pages else "No source could be read."
    return gathering.searched[query] or read
