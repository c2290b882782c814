"""Other packages that hold part of a package's API: its types, what it passes on, and boto3's service models."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from webpith.content.files import UnreadableError
from webpith.content.files.archives import decompress
from webpith.content.passages import Question
from webpith.content.symbols.service_models import has_operation
from webpith.content.versions import in_series
from webpith.errors import WebpithError
from webpith.runtime import Runtime

from .choosing import choose_version, find_version
from .ecosystems import JAVASCRIPT, PYTHON
from .ecosystems.contract import Installed
from .ecosystems.standard_libraries import NodeLibrary
from .index.layout import Part
from .index.lookup import symbol_name
from .project import read_file
from .release import Release
from .sources import Sources
from .usage import find_usage

_MOST_PARTS = 8
_MOST_SERVICES = 3


async def api_parts(sources: Sources, release: Release, question: Question) -> list[Part]:
    """The release's own code first."""
    own = await sources.code(release)
    pending = [(release, own)] if own else []
    if release.ecosystem.language == "typescript" and not (own and own.facts.has_declarations):
        pending += await _types(sources, release)
    words = set(re.findall(r"[\w$]+", " ".join((question.text, *question.also)).lower()))
    for owner, part in pending:
        for name, borrowed in part.facts.borrowed.items():
            is_asked_for = not words.isdisjoint(map(str.lower, borrowed))
            is_needed = is_asked_for or "*" in borrowed or owner.name.startswith("@types/")
            if is_needed and len(pending) < _MOST_PARTS and (other := await _borrowed(sources, owner, name)):
                pending += [other] if all(other[1].path != each.path for _, each in pending) else []
    return [part for _, part in pending] + await _service_parts(sources, release, question)


async def _types(sources: Sources, release: Release) -> list[tuple[Release, Part]]:
    """The project's own @types package if it is for this release, else the newest for its series."""
    runtime, name = sources.runtime, "@types/" + release.name.removeprefix("@").replace("/", "__")
    if not (usage := find_usage(sources.project, JAVASCRIPT, name)):
        return []
    major, minor, *_ = (*release.version.split("."), "0")
    series, types = f"0.{minor}" if major == "0" else major, usage.release
    if not usage.installed or not (release.installed or in_series(usage.installed.version, series)):
        with suppress(WebpithError):
            if await _may_share_name(runtime, release, types):
                find = partial(find_version, runtime, types, series)
                types.version = await sources.remembering_failure(f"{name} {series}", find)
    try:
        if usage.installed and not types.version:
            await choose_version(runtime, sources.project, usage)
        part = await sources.code(types) if types.version else None
    except WebpithError:
        part = None
    if part:
        caution = "" if in_series(types.version, series) else ", which is for another version"
        sources.notes.append(f"The types of {release} are those of {types}{caution}.")
    elif isinstance(release.ecosystem, NodeLibrary):
        sources.notes.append(f"@types/node {major} is not installed, and could not be downloaded.")
    return [(types, part)] if part else []


async def _may_share_name(runtime: Runtime, release: Release, types: Release) -> bool:
    """The name of its types holds a package's own, so it must go to no registry that the package's would not."""
    own = {each.address for each in await release.registries(runtime)}
    return isinstance(release.ecosystem, NodeLibrary) or all(
        each.address in own for each in await types.registries(runtime)
    )


async def _borrowed(sources: Sources, owner: Release, name: str) -> tuple[Release, Part] | None:
    """Only the copy that the project has with it is known to go with it."""
    for candidate in (f"@types/{name}", name) if owner.name.startswith("@types/") else (name,):
        usage = find_usage(sources.project, owner.ecosystem, candidate, owner.installed)
        if usage and owner.is_in_project and (usage.installed or usage.locked):
            try:
                await choose_version(sources.runtime, sources.project, usage)
                part = await sources.code(usage.release)
            except WebpithError as error:
                sources.notes.append(f"Part of its API is in {name}, which was not read. {error.failure.message}")
                return None
            return (usage.release, part) if part else None
    return None


async def _service_parts(sources: Sources, release: Release, question: Question) -> list[Part]:
    """There are hundreds of services, so only those that the question is about are indexed."""
    is_client = release.name in ("boto3", "botocore", "aioboto3", "aiobotocore") and release.installed
    if not is_client or not (botocore := PYTHON.installed(sources.project, "botocore", "", sources.project.here)):
        return []
    models = {path.parts[-3]: path for path in sorted(botocore.root.glob("botocore/data/*/*/service-2.json*"))}
    words = re.findall(r"[a-z\d]+", " ".join((release.module, question.text, *question.also)).lower())
    spellings = {"".join(words[at : at + length]) for at in range(len(words)) for length in (1, 2, 3)}
    named = [service for service in models if service.replace("-", "") in spellings]
    name = symbol_name(question.text)
    if name and "_" in name[-1] and not set(named) & set(name[:-1]):
        key = f"docs.services {botocore.stamp} {name[-1]}"
        if (named := await sources.runtime.key_values.get(key)) is None:
            named = await asyncio.to_thread(lambda: sorted(_offering(models, name[-1]), key=len))
            await sources.runtime.key_values.put(key, named, 86400)
    if len(named) > _MOST_SERVICES:
        sources.notes.append(f"Other services that may be meant: {', '.join(named[_MOST_SERVICES:][:20])}.")
    return [await sources.installed(_model(botocore, models[each]), "service model") for each in named[:_MOST_SERVICES]]


def _offering(models: dict[str, Path], method: str) -> Iterator[str]:
    for service, path in models.items():
        with suppress(UnreadableError):
            if has_operation(decompress(read_file(path)), method):
                yield service


def _model(botocore: Installed, path: Path) -> Installed:
    relative = path.relative_to(botocore.root).as_posix()
    return replace(botocore, paths=lambda: [relative], stamp=f"{botocore.stamp} {relative}")
