"""What a page shows after a call's steps, and what went wrong in it."""

import asyncio
import os
from collections.abc import Callable

from msgspec.structs import replace

from webpith.content.aria.outline import Line, fit, new_lines, outline, shortened
from webpith.content.aria.tree import MAX_DEPTH, depth
from webpith.content.passages import Budget
from webpith.document import Document
from webpith.operations.fetch.views import ReadPage, ViewOptions, choose_views
from webpith.printable import counted
from webpith.reading.cache import save
from webpith.request import ReadRequest
from webpith.runtime import Runtime
from webpith.snapshot import Snapshot
from webpith.system.browser.messages import Rendered
from webpith.system.workers.conversion import convert_page
from webpith.system.workers.pool import THREAD_CHARS

from .open_pages import OpenPage
from .options import UseOptions
from .results import Control, UsedPage

_REMOVED_CHARS = 400
_BRIDGE_CHARS = 30


async def report(runtime: Runtime, page: OpenPage, options: UseOptions, result: UsedPage, deadline: float) -> None:
    interaction, tab = page.interaction, page.interaction.tab
    is_new, maps_from = not page.ids, runtime.client if page.is_own else None
    await tab.note_passwords()
    saving = _save(runtime, page, await tab.capture(), result)
    snapshot, tree, problems = await asyncio.gather(
        saving, interaction.targets.tree(), tab.diagnostics.report(maps_from, deadline)
    )
    lines = outline(tree)
    # A stranger's page that merely opens has its trackers' errors and no others.
    result.problems = problems if page.is_own or options.steps or not lines else []
    result.events, interaction.events = interaction.events, []
    await _save_screenshots(runtime, page, snapshot, result)
    if options.query or options.section:
        await _show_part(runtime, snapshot, options, result)
    else:
        _show_changes(page, lines, options, result, is_new=is_new)
        if depth(tree) > MAX_DEPTH:
            result.notes.append(f"Parts nested over {MAX_DEPTH} deep are not shown; query=… finds their text.")
    page.lines = lines
    if tab.traffic.busy:
        result.notes.append("A request is still unanswered; a `wait` step gives it more time.")


async def _save(runtime: Runtime, page: OpenPage, rendered: Rendered, result: UsedPage) -> Snapshot:
    built = Snapshot(url=rendered.url, final_url=rendered.url, via="browser", status=rendered.status, fresh_for=0)
    built.body, built.media_type, built.charset, built.private = rendered.html.encode(), "text/html", "utf-8", True
    snapshot = await convert_page(runtime.workers, built, ReadRequest())
    result.notes += rendered.notes + await save(runtime, snapshot, f"use={page.key}")
    result.url, result.status, result.title = rendered.url, rendered.status, snapshot.document.title
    result.id = snapshot.id or f"w{os.urandom(5).hex()}"  # the page stays open even if the store is full
    page.ids.add(result.id)
    if snapshot.document.wall == "challenge":
        result.notes.append("This is the site's check for bots, not its content.")
    return snapshot


async def _save_screenshots(runtime: Runtime, page: OpenPage, snapshot: Snapshot, result: UsedPage) -> None:
    images, page.interaction.screenshots = page.interaction.screenshots, []
    for image in images:
        document = Document(markdown="A screenshot.", title=result.title, verbatim=True)
        media_type = "image/png" if image.startswith(b"\x89PNG") else "image/jpeg"
        saved = replace(snapshot, document=document, body=image, media_type=media_type, charset=None, is_binary=True)
        result.notes += await save(runtime, saved, f"use={page.key} want=screenshot")
        result.screenshots += [saved.path] if saved.path else []


async def _show_part(runtime: Runtime, snapshot: Snapshot, options: UseOptions, result: UsedPage) -> None:
    asked = ViewOptions(query=options.query, section=options.section, budget=Budget(options.max_chars))
    sources, is_large = [ReadPage(result.url, snapshot.document, "")], len(snapshot.document.markdown) > THREAD_CHARS
    (view,) = await runtime.workers.run(choose_views, sources, asked, None, isolate=is_large)
    result.content = view.content
    result.notes += view.notes


def _show_changes(page: OpenPage, lines: list[Line], options: UseOptions, result: UsedPage, *, is_new: bool) -> None:
    """If no line is new in a document that the caller has not seen, all of it is shown."""
    scrub = page.interaction.tab.scrub
    changed = new_lines(page.lines, lines, bridge=_BRIDGE_CHARS) if options.steps else lines
    if options.steps and not page.has_loaded:
        _show_removed(page, lines, changed, result)
    if not lines:
        result.notes.append("The page is blank.")
    elif not (changed or result.removed or result.screenshots):
        changed = lines if is_new or page.has_loaded else []
        if not page.has_loaded and not result.error:
            rest = "This is all of it." if is_new else "With no steps, a call shows all of it."
            result.notes.append(f"The page looks as it did before the steps. {rest}")
    shown = fit(changed, options.max_chars)
    result.content = "\n".join(_texts(shown, scrub))
    controls = [node for line in shown for node in line.controls]
    page.interaction.targets.note_shown(controls)
    result.controls = [Control(node.ref, node.role, shortened(scrub(node.label))) for node in controls]
    if left_out := len(changed) - len(shown):
        result.notes.append(
            f"{counted(left_out, 'more line')} not shown; query=… finds text, and max_chars=… shows more."
        )


def _show_removed(page: OpenPage, lines: list[Line], changed: list[Line], result: UsedPage) -> None:
    """A line whose controls are still there has only changed, and is among the new ones already."""
    kept = {node.ref for line in changed for node in line.controls}
    gone = [line for line in new_lines(lines, page.lines) if not any(node.ref in kept for node in line.controls)]
    listed = fit(gone, _REMOVED_CHARS)
    result.removed = _texts(listed, page.interaction.tab.scrub)
    if more := len(gone) - len(listed):
        result.removed.append(f"({counted(more, 'more line')})")


def _texts(lines: list[Line], scrub: Callable[[str], str]) -> list[str]:
    return [shortened(scrub(line.text)) for line in lines]
