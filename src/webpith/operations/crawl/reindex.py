"""Rebuild a folder's part of the search index from its files."""

import asyncio
import os
from pathlib import Path

from webpith.call import Call
from webpith.content.markdown.links import LINK_ADDRESS
from webpith.content.passages import Entries, prepare_entries
from webpith.document import Document
from webpith.errors import WebpithError
from webpith.runtime import Runtime
from webpith.system.net.urls import parse_url
from webpith.system.store.documents import PulledPage
from webpith.system.store.output import OutputFolder, digest_of

from . import front_matter
from .content import document_of
from .state import FolderState, has_state, open_state

_FILES_A_JOB = 25
_JOBS_AT_ONCE = 8


async def rebuild_index(runtime: Runtime, folder: Path, call: Call) -> int:
    """Index each markdown file that names its page, as it now is, and forget the rest. Returns how many pages."""
    paths = await asyncio.to_thread(_markdown_files, folder)
    if not has_state(folder):
        return await _index_files(runtime, folder, paths, None, call)
    async with open_state(folder) as state:
        return await _index_files(runtime, folder, paths, state, call)


async def _index_files(runtime: Runtime, folder: Path, paths: list[str], state: FolderState | None, call: Call) -> int:
    digests = {page.path: page.digest for page in state.pages.values()} if state else {}

    async def read_files(job: list[str]) -> list[tuple[PulledPage, bool]]:
        contents = await state.contents([digests[path] for path in job if path in digests]) if state else {}
        pulled = {path: contents.get(digests.get(path, ""), b"") for path in job}
        return await runtime.workers.run(_read, folder, pulled, isolate=len(jobs) > 2)

    stale, found = await runtime.index.digests(folder), set[str]()
    jobs = [paths[start : start + _FILES_A_JOB] for start in range(0, len(paths), _FILES_A_JOB)]
    for start in range(0, len(jobs), _JOBS_AT_ONCE):
        if call.cancelled:
            return len(found)
        call.report(str(folder), "indexing", start * _FILES_A_JOB, len(paths))
        batch = jobs[start : start + _JOBS_AT_ONCE]
        read = await asyncio.gather(*map(read_files, batch))
        pages: dict[bool, list[PulledPage]] = {False: [], True: []}
        for page, private in (pair for pairs in read for pair in pairs):
            if page.url not in found:
                found.add(page.url)
                pages[private].append(page)
        for private, group in pages.items():
            await runtime.index.put(folder, group, private)
    await runtime.index.remove(folder, stale.keys() - found)
    return len(found)


def _markdown_files(folder: Path) -> list[str]:
    paths = []
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths += [Path(place, name).relative_to(folder).as_posix() for name in names if name.endswith(".md")]
    return sorted(paths, key=lambda path: (len(path), path))  # an original before "its copy.md"


def _read(folder: Path, pulled: dict[str, bytes]) -> list[tuple[PulledPage, bool]]:
    """`pulled` has each file's path, and its page as the state holds it, if it does."""
    pages = []
    for path, packed in pulled.items():
        data = OutputFolder(folder).read(path) or b""
        fields, body = front_matter.parse(data)
        try:
            url = parse_url(fields.get("url", ""))
        except WebpithError:
            continue
        entries = _entries(Document(markdown=body.replace("\r\n", "\n"), title=fields.get("title", "")), packed)
        checked = front_matter.moment_of(fields.get("date", ""))
        page = PulledPage(url.page_address, path, digest_of(data), entries, checked=checked)
        pages.append((page, fields.get("private") == "true"))
    return pages


def _entries(file: Document, packed: bytes) -> Entries:
    """Only the state knows a page's anchors. Without it there are none: one made from a heading may be false."""
    if packed:
        page = document_of(packed)
        if LINK_ADDRESS.sub("", page.markdown).strip() == LINK_ADDRESS.sub("", file.markdown).strip():
            return prepare_entries(page)
    entries = prepare_entries(file)
    for passage in entries.passages:
        passage.anchor = ""
    return entries
