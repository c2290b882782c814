"""A release's documentation on the web: its repository at its tag, its site, and its release notes."""

import re
import time
from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from webpith.content import editions
from webpith.content.changelog import Change, parse_changelog
from webpith.content.passages import Candidate, Question
from webpith.content.versions import same_version
from webpith.errors import WebpithError
from webpith.reading.cache import load
from webpith.request import ReadRequest, Schedule
from webpith.sites.api import checked, parse, quoted
from webpith.system.net.messages import Request
from webpith.system.net.urls import parse_url

from .index.contents import Links
from .release import Release
from .sources import Sources

_OTHER_VERSION = -3.0
"""Log-odds added to a passage that is not known to be about the release."""
_CHANGELOG_FILES = ("CHANGELOG.md", "CHANGES.md", "HISTORY.md", "CHANGELOG.rst", "CHANGES.rst", "History.md")
_RELEASE_PAGES = 3
_KEPT_SECONDS = 3600


class _GitHubRelease(Struct):
    tag_name: str
    html_url: str = ""
    body: str = ""


def tags_of(release: Release, folder: str) -> list[str]:
    """The ways in which projects spell a release's tag, the likeliest first."""
    version, name = release.version.removeprefix("v").removesuffix("+incompatible"), release.name
    if release.ecosystem.language == "go":
        return [f"{folder}/v{version}".lstrip("/")]
    own = [f"{name}@{version}", f"{name}-v{version}", f"{name}-{version}"]
    plain = [f"v{version}", version]
    return [*(own + plain if folder else plain + own), f"rel_{version.replace('.', '_')}"]


async def from_repository(
    sources: Sources, release: Release, links: Links, question: Question, max_chars: int
) -> list[Candidate]:
    """Never from the default branch: that describes no release."""
    from ..repository import search_repository

    key = f"docs.tag {links.repository} {release}"
    known = await sources.runtime.key_values.get(key)
    for tag in [known] if known else tags_of(release, links.folder):
        url = parse_url(f"{links.repository}/tree/{quoted(tag, '/@')}")
        try:
            findings = await search_repository(sources.runtime, url, question, max_chars, sources.call)
        except WebpithError as error:
            if error.code == "not_found":
                continue
            raise
        await sources.runtime.key_values.put(key, tag, 30 * 86400)
        return [*findings.choice.passages, *findings.choice.pointers]
    raise WebpithError("not_found", f"It has no tag for {release.version}.")


def site_addresses(release: Release, links: Links) -> list[tuple[str, bool]]:
    """Addresses to try, each with whether it is known to be for the release."""
    exact = [(url, True) for url in release.ecosystem.sites(release.name, release.version, release.module)]
    if not links.site:
        return exact
    # Sites put a version where `stable` or `latest` stands, and Read the Docs after the language.
    found = re.fullmatch(r"(.*?/)(?:stable|latest|dev|current)(?:/.*)?", links.site)
    hosted = re.fullmatch(r"(https?://[\w-]+\.readthedocs\.(?:io|org))/?", links.site)
    base = found[1] if found else f"{hosted[1]}/en/" if hosted else ""
    series = ".".join(release.version.split(".")[:2])
    slugs = dict.fromkeys((release.version, f"v{release.version}", series, f"{series}.x")) if base else ()
    return [*exact, *((f"{base}{slug}/", True) for slug in slugs), (links.site, False)]


async def from_site(
    sources: Sources, release: Release, links: Links, question: Question, max_chars: int
) -> list[Candidate]:
    from ..site import search_site

    key = f"docs.site {links.site} {release} {release.module}"
    known, addresses = await sources.runtime.key_values.get(key), site_addresses(release, links)
    for address, is_exact in [each for each in addresses if each[0] == known] or addresses:
        try:
            findings = await search_site(
                sources.runtime, parse_url(address), question, max_chars, sources.call, release.version
            )
        except WebpithError as error:
            if error.code == "not_found" and address != addresses[-1][0]:
                continue
            raise
        await sources.runtime.key_values.put(key, address, 86400)
        found = [*findings.choice.passages, *findings.choice.pointers]
        is_exact = is_exact and all(each.page.startswith(address.rpartition("/")[0]) for each in found)
        if not (editions.versions_agree(findings.version, release.version) if findings.version else is_exact):
            label = f"other version: {findings.version}" if findings.version else "version not stated"
            return [_labelled(candidate, label) for candidate in found]
        return found
    return []


def _labelled(candidate: Candidate, label: str) -> Candidate:
    """A copy, since a site's passages are kept for later questions."""
    entry = replace(candidate.entry, heading=f"[{label}] {candidate.entry.heading}")
    return replace(candidate, entry=entry, bias=candidate.bias + _OTHER_VERSION)


async def published_changes(sources: Sources, release: Release, links: Links, since: str) -> dict[str, list[Change]]:
    """By address. Each entry names its version, so the newest changelog serves as well as the release's own."""
    key, runtime = f"docs.changes {links} {release} {since}", sources.runtime
    if (kept := await runtime.key_values.get(key)) is not None:
        return msgspec.convert(kept, dict[str, list[Change]])

    async def read(address: str, version: str = "") -> list[Change]:
        schedule = Schedule(time.monotonic() + runtime.settings.timeout / 2)
        page = (await load(runtime, parse_url(address), ReadRequest(), schedule)).snapshot
        return await runtime.workers.run(parse_changelog, page.document.markdown, version)

    known = release.ecosystem.release_notes(since, release.version)
    changes = {address: await read(address, version) for address, version in known.items()}
    for address in _changelog_addresses(links):
        try:
            entries = await read(address)
        except WebpithError as error:
            if error.code == "not_found" or address == links.changelog:
                continue
            raise
        if any(same_version(entry.version, release.version) for entry in entries):
            changes = {address: entries}
            break
    if not changes and links.repository.startswith("https://github.com/"):
        changes = await _github_releases(sources, release, links, since)
    await runtime.key_values.put(key, changes, _KEPT_SECONDS)
    return changes


def _changelog_addresses(links: Links) -> Sequence[str]:
    named = [links.changelog] if links.changelog and not re.search(r"github\.com/.*/releases", links.changelog) else []
    if not links.repository.startswith("https://github.com/"):
        return named
    raw = links.repository.replace("github.com", "raw.githubusercontent.com", 1)
    own = [f"{links.folder.strip('./')}/{_CHANGELOG_FILES[0]}"] if links.folder else []
    return [*named, *(f"{raw}/HEAD/{quoted(path)}" for path in (*own, *_CHANGELOG_FILES))]


async def _github_releases(sources: Sources, release: Release, links: Links, since: str) -> dict[str, list[Change]]:
    """No token is sent: a manifest can name any repository."""
    address, changes = links.repository.replace("github.com", "api.github.com/repos", 1), {}
    own_tag = re.compile(rf"(?:{re.escape(release.name)}[@-]|{re.escape(links.folder)}/|rel_)?v?(\d[\w.+-]*)")
    for page in range(1, _RELEASE_PAGES + 1):
        request = Request(f"{address}/releases?per_page=100&page={page}", as_browser=False, anonymous=True)
        listed = parse(checked(await sources.runtime.client.send(request)).body, list[_GitHubRelease])
        tagged = {found[1].replace("_", "."): each for each in listed if (found := own_tag.fullmatch(each.tag_name))}
        for version, each in tagged.items():
            changes[each.html_url] = parse_changelog(each.body.replace("\r\n", "\n"), version)
        if len(listed) < 100 or any(same_version(version, since) for version in tagged):
            break
    return changes
