"""Ask a package: choose its version, then go through its sources, cheapest first, while the answer is weak."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from webpith.call import Call
from webpith.content.passages import Candidate, Choice, Question
from webpith.content.versions import is_version, version_key
from webpith.errors import WebpithError, invalid_argument, timed_out
from webpith.printable import counted, one_line
from webpith.runtime import Runtime
from webpith.system.net.urls import tidy

from ..findings import Findings
from ..options import DocsOptions
from ..results import Docs
from . import changes
from .answering import answer
from .choosing import choose_release, find_version
from .companions import api_parts
from .ecosystems.standard_libraries import StandardLibrary
from .index.contents import Links
from .index.layout import Part
from .index.lookup import symbol_name
from .project import Project
from .release import Release
from .sources import Sources

T = TypeVar("T")

_SURE_WITHOUT_GUIDES = 0.95
_SECONDS = 50  # some clients give up after a minute


async def ask_package(runtime: Runtime, options: DocsOptions, call: Call) -> Docs:
    """If time runs out or the call is cancelled, what was found until then is the answer."""
    search, seconds = _Search(runtime, options, call), max(_SECONDS, runtime.settings.timeout)
    await call.run_all([search.run()], seconds)
    await search.sources.keep_within_cap()
    notes = list(dict.fromkeys(search.sources.notes))
    if not search.is_finished:
        search.error = WebpithError("cancelled", "The call was stopped.") if call.cancelled else timed_out(seconds)
        notes += ["The search was stopped before every source was asked."] if search.choice.passages else []
    if search.error and not search.choice.passages:
        notes = [note for note in notes if search.error.failure.message not in note]
        return Docs(version=search.version, notes=notes, error=search.error.failure)
    if search.unreachable:
        notes.append(f"No connection, so not read: {', '.join(search.unreachable)}.")
    return Findings(search.choice, search.version, notes).as_docs(search.question, options.max_chars)


class _Search:
    """One call. `choice` always holds the best answer so far."""

    def __init__(self, runtime: Runtime, options: DocsOptions, call: Call) -> None:
        self.runtime, self.options = runtime, options
        self.question = Question(options.query, options.also)
        self.sources = Sources(runtime, Project(runtime.settings.project), call)
        self.api: list[Part] = []
        self.guides: list[Part] = []
        self.choice = Choice()
        self.version: str | None = None
        self.error: WebpithError | None = None
        """Why the package's own code could not be read or, if it has none that is read, why nothing else was."""
        self.unreachable: list[str] = []
        self.is_finished = False

    async def run(self) -> None:
        since = tidy(self.options.since).lstrip("=^~")
        if since and not is_version(since):
            raise invalid_argument(f'`since` is "{one_line(since, 60)}", not a version.', "Write it as `since=1.2.0`.")
        release, notes = await choose_release(self.runtime, self.sources.project, tidy(self.options.source))
        self.version = release.version
        self.sources.notes += notes
        if since and version_key(since) >= version_key(release.version):
            hint = f"For what is newer, name a later version too, as in `source={release.name}@latest`."
            raise invalid_argument(f"`since` is {since}, which is not before {release}.", hint)
        try:
            self.api = await api_parts(self.sources, release, self.question)
        except WebpithError as error:
            self.error = error
            self.sources.notes.append(f"Its code was not read. {error.failure.message}")
        if unparsed := [path for part in self.api for path in part.facts.unparsed]:
            example = "".join(unparsed[0].split())[-80:]
            self.sources.notes.append(f"{counted(len(unparsed), 'file')} could not be parsed, such as {example}.")
        await (self._changes(release, since) if since else self._answer(release))
        self.is_finished = True

    async def _answer(self, release: Release) -> None:
        more: list[Candidate] = []

        async def rank() -> None:
            self.choice = await asyncio.to_thread(
                answer, self.api + self.guides, self.question, release.module, self.options.max_chars, more
            )

        await self._add_guides(release, download=False)
        await rank()
        # Docstrings that have most of a question's words often lack its answer, and the archive is fetched only once.
        is_doubtful = self.choice.is_weak or 0 < self.choice.ranking.confidence < _SURE_WITHOUT_GUIDES
        if is_doubtful and await self._add_guides(release, download=True):
            await rank()
        if not self.choice.is_weak or not await self._may_go_online(release):
            return
        from .online import from_repository, from_site, site_addresses

        links = self._links(release)
        sites = site_addresses(release, links)
        for place, ask in ((links.repository, from_repository), (sites[-1][0] if sites else "", from_site)):
            if place and self.choice.is_weak:
                attempt = partial(ask, self.sources, release, links, self.question, self.options.max_chars)
                if found := await self._optional(place, release, attempt):
                    more += found
                    await rank()

    async def _changes(self, release: Release, since: str) -> None:
        known = await self._changelog(release, since)
        entries, room = changes.in_range(known, since, release.version), self.options.max_chars
        self.sources.notes += changes.gaps(known, since, release.version)
        self.choice = changes.select(entries, self.question, room)
        if self.api and (symbol_name(self.question.text) or not entries):
            attempt = partial(self._compare, release, since, room // 2 if entries else room)
            if comparison := await self._optional(f"version {since}", release, attempt):
                self.choice = changes.select(entries, self.question, room - comparison.size)
                self.choice.passages.insert(0, comparison)

    async def _changelog(self, release: Release, since: str) -> list[changes.Cited]:
        """From the first source that has entries for the release itself."""
        known = changes.packaged(self.api[:1])
        if not changes.reaches(known, release.version) and await self._add_guides(release, download=True):
            known += changes.packaged(self.guides)
        if not changes.reaches(known, release.version) and await self._may_go_online(release):
            from .online import published_changes

            attempt = partial(published_changes, self.sources, release, self._links(release), since)
            published = await self._optional("its changelog on the web", release, attempt) or {}
            known += [changes.Cited(each, address) for address, entries in published.items() for each in entries]
        return known

    async def _compare(self, release: Release, since: str, max_chars: int) -> Candidate | None:
        """One symbol's signatures, or else the whole API."""
        old = replace(release, version=since, installed=None, is_in_project=False)
        if await release.registries(self.runtime):
            old.version = await find_version(self.runtime, old, since, is_exact=True)
        if not (old_api := await api_parts(self.sources, old, self.question)):
            return None
        if name := symbol_name(self.question.text):
            # What only the newer one's installed companions hold must not pass for new.
            versions = {old.version: old_api, release.version: self.api[: len(old_api)]}
            return changes.signature_change(versions, name, max_chars)
        return await asyncio.to_thread(changes.api_change, old_api[0], self.api[0], old.version, max_chars)

    async def _add_guides(self, release: Release, *, download: bool) -> bool:
        """Add the archive that holds the documentation which is not installed. Returns whether that is new."""
        if self.guides or not release.ecosystem.has_guides_archive:
            return False
        try:
            part = await self.sources.archive(release, guides=True, download=download)
        except WebpithError as error:
            if download and error.code not in ("unknown_package", "not_sent"):
                self._note_unread("its source archive", error)
            return False
        self.guides = [part] if part else []
        return bool(part)

    async def _may_go_online(self, release: Release) -> bool:
        try:
            await release.registries(self.runtime)
        except WebpithError as error:
            self.sources.notes += [] if self.error else [f"{error.failure.message} {error.failure.hint}".rstrip()]
            self.error = self.error or (None if self.api else error)
            return False
        return True

    def _links(self, release: Release) -> Links:
        repository, folder = release.ecosystem.repository(release.name)
        if repository or not self.api or isinstance(release.ecosystem, StandardLibrary):
            return Links(repository, folder)
        return self.api[0].facts.links

    async def _optional(self, what: str, release: Release, attempt: Callable[[], Awaitable[T]]) -> T | None:
        try:
            return await self.sources.remembering_failure(f"{what} {release}", attempt)
        except WebpithError as error:
            self._note_unread(what, error)
            return None

    def _note_unread(self, what: str, error: WebpithError) -> None:
        """Without a network every source fails alike, which takes one note."""
        if error.failure.phase == "connect":
            self.unreachable.append(what)
            self.error = self.error or (None if self.api else error)
        else:
            self.sources.notes.append(f"Not read: {what}. {error.failure.message}")
