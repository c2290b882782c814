"""Read one target, for all the entries that name it, in the format asked for."""

from msgspec import Struct
from msgspec.structs import replace

from webpith.content.files.sniff import PACKED
from webpith.document import Document
from webpith.errors import WebpithError
from webpith.reading.cache import Loaded, load, load_changed
from webpith.reading.targets import Target
from webpith.request import ReadRequest, Schedule, Want
from webpith.runtime import Runtime
from webpith.system.net.urls import Url
from webpith.system.workers.pool import THREAD_CHARS

from .entries import FetchEntry
from .options import FetchOptions

_WANTS: dict[str, Want] = {
    "html": "source",
    "json": "source",
    "raw": "raw",
    "aria": "aria",
    "screenshot": "screenshot",
}


class TargetRead(Struct):
    """Gives each of `entries` its document: the target's own, that of a file in it, or an image of a page of it."""

    runtime: Runtime
    options: FetchOptions
    schedule: Schedule
    target: Target
    entries: list[FetchEntry]

    async def run(self) -> None:
        runtime, options, request = self.runtime, self.options, _request(self.options)
        if options.format == "screenshot":
            await self._screenshots(request)
            return
        resume = bool(options.offset)
        if options.format == "diff":
            offline = resume or options.cache == "only"
            loaded = await load_changed(runtime, self.target, request, self.schedule, offline=offline)
        else:
            loaded = await load(runtime, self.target, request, self.schedule, options.cache, resume=resume)
        if loaded.snapshot.is_binary and loaded.snapshot.media_type in PACKED:
            await self._members(loaded, request)
        else:
            await self._give(self.entries, loaded)

    async def _members(self, archive: Loaded, request: ReadRequest) -> None:
        from .members import read_member, split_fragment

        for entry in self.entries:
            entry.is_section = not entry.fragment
            name, entry.fragment = split_fragment(entry.fragment) if entry.fragment else (self.options.section, "")
            try:
                member = await read_member(self.runtime, archive.snapshot, name, request) if name else archive.snapshot
                await self._give([entry], replace(archive, snapshot=member))
            except WebpithError as error:
                entry.fail(error, self.options)

    async def _screenshots(self, request: ReadRequest) -> None:
        from .screenshots import has_pdf, load_for_screenshot, screenshot_of_page

        fragments = [entry.fragment for entry in self.entries]
        loaded = await load_for_screenshot(self.runtime, self.target, fragments, request, self.schedule, self.options)
        if not has_pdf(loaded.snapshot, fragments):
            await self._give(self.entries, loaded)
            return
        for entry in self.entries:
            fragment, entry.fragment = entry.fragment, ""
            try:
                await self._give([entry], await screenshot_of_page(self.runtime, loaded, fragment))
            except WebpithError as error:
                entry.fail(error, self.options)

    async def _give(self, entries: list[FetchEntry], loaded: Loaded) -> None:
        has_part = bool(self.options.query or self.options.section or any(entry.fragment for entry in entries))
        document = await _in_format(self.runtime, loaded, self.options, has_part=has_part)
        for entry in entries:
            if isinstance(self.target, Url) and "#" in loaded.snapshot.url:
                entry.fragment = ""  # it chose the page, not a part of it
            entry.succeed(loaded, document)


def _request(options: FetchOptions) -> ReadRequest:
    return ReadRequest(
        via="browser" if options.needs_browser else options.via,
        want=_WANTS.get(options.format, "markdown"),
        whole=options.whole,
        selector=options.selector or None,
        reader=options.reader.strip().lower() or None,
        language=options.language or None,
        wait_for=options.wait_for or None,
        scroll=options.scroll,
        bypass=options.bypass,
        profile=options.profile,
        os=options.os,
    )


async def _in_format(runtime: Runtime, loaded: Loaded, options: FetchOptions, *, has_part: bool) -> Document:
    snapshot = loaded.snapshot
    is_large = max(len(snapshot.body), len(snapshot.document.markdown)) > THREAD_CHARS
    if options.format == "diff":
        from webpith.content.passages import diff

        if loaded.previous is None:
            loaded.notes.append("No earlier version was saved, so this is the page; format=diff now compares with it.")
            return snapshot.document
        changes = await runtime.workers.run(diff, loaded.previous.document, snapshot.document, isolate=is_large)
        return Document(markdown=changes or "Unchanged since the saved version.", verbatim=True)
    # Sections and passages are found in the markdown, and turned into text afterwards.
    if (
        snapshot.is_binary
        or options.format in ("markdown", "outline", "aria")
        or (options.format == "text" and has_part)
    ):
        return snapshot.document
    from .forms import in_format

    return await runtime.workers.run(in_format, snapshot, options, isolate=is_large)
