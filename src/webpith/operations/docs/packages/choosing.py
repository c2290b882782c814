"""Which package a call means, which version of it, and why."""

import difflib
import re

from msgspec.structs import replace

from webpith.content.versions import in_series, is_version, newest, same_version, version_key
from webpith.errors import WebpithError, invalid_argument
from webpith.printable import one_line
from webpith.runtime import Runtime

from .ecosystems import ECOSYSTEMS, JAVASCRIPT, PYTHON
from .ecosystems.contract import Ecosystem
from .ecosystems.standard_libraries import StandardLibrary
from .project import Project
from .release import Release
from .usage import Usage, find_usage

_SOURCE = re.compile(r"(@?[^@\s=<>~^]+?)(?:\s*@\s*(\S.*)|\s*([=<>~^!].*)|[\s:]+(v?\d[\w.+-]*))?")
_NEWEST_SECONDS = 3600


async def choose_release(runtime: Runtime, project: Project, source: str) -> tuple[Release, list[str]]:
    """The release, and notes that say why it is that one."""
    named, text, wanted = _parse_source(project, source)
    if isinstance(named, StandardLibrary):
        return await _standard_library(runtime, project, named, text, wanted)
    ecosystems = [named] if named else [each for each in ECOSYSTEMS if not isinstance(each, StandardLibrary)]
    possible = [usage for ecosystem in ecosystems if (usage := find_usage(project, ecosystem, text))]
    used = _preferred([usage for usage in possible if usage.is_used])
    libraries = [] if named else _libraries(project, text, used)
    choices = [f"{each.prefixes[0]}:{text}" for each in libraries] or [_label(usage) for usage in used]
    if len(choices) > 1:
        raise _ambiguous(text, choices, "this project")
    if libraries:
        return await _standard_library(runtime, project, libraries[0], text, wanted)
    usage = used[0] if used else await _outside_the_project(runtime, project, text, possible, is_named=bool(named))
    notes = await choose_version(runtime, project, usage, wanted)
    notes += [
        f"The project also has `source={_label(each)}`." for each in possible if each.is_used and each is not usage
    ]
    if not usage.is_used and (near := _near_names(project, text)):
        notes.append(f"The project has {near}.")
    return usage.release, notes


def _parse_source(project: Project, source: str) -> tuple[Ecosystem | None, str, str]:
    """The ecosystem if one is named, the name, and the version or range."""
    prefix, _, rest = (part.strip() for part in source.partition(":"))
    named = next((each for each in ECOSYSTEMS if prefix.lower() in each.prefixes and rest), None)
    if isinstance(named, StandardLibrary) and is_version(rest):
        return named, prefix, rest
    if len(source) > 300 or not (parts := _SOURCE.fullmatch(rest if named else source)):
        raise _unknown(project, source)
    return named, parts[1], next(filter(None, parts.groups()[1:]), "")


def _preferred(used: list[Usage]) -> list[Usage]:
    """What the working folder itself asks for, before what only comes with something else."""
    return [each for each in used if each.is_direct] or [each for each in used if each.is_near] or used


def _in_use(project: Project) -> list[Ecosystem]:
    listed = [each for each in ECOSYSTEMS if project.listings(each.lockfiles, each.manifests)]
    return listed or [each for each in (PYTHON, JAVASCRIPT) if each.installed_names(project)]


def _libraries(project: Project, text: str, used: list[Usage]) -> list[StandardLibrary]:
    """The standard libraries that have such a module, unless the project asks for a package of that name."""
    having = [each for each in ECOSYSTEMS if isinstance(each, StandardLibrary) and each.has_module(text)]
    if not having or any(usage.declared for usage in used):
        return []
    prefixes = [each.prefixes[0] for each in _in_use(project)]
    return [each for each in having if each.package_prefix in prefixes or not prefixes or text in each.prefixes]


async def _standard_library(
    runtime: Runtime, project: Project, library: StandardLibrary, text: str, wanted: str
) -> tuple[Release, list[str]]:
    if not library.is_name(text) or (wanted and not re.fullmatch(r"v?\d+(?:\.\d+){0,2}", wanted)):
        raise _unknown(project, text)
    name, module = library.identify(project, text, ())
    version, why, installed = await library.interpreter(runtime, project, module)
    if wanted and not in_series(version, wanted):
        version, why, installed = wanted.removeprefix("v"), "as the call asks", None
    if not version:
        raise WebpithError("unknown_package", f"No version of {name} was found.", f"Name one: `source={name}@VERSION`.")
    release = Release(library, name, version, module, installed)
    return release, [f"{release}: {why}."]


async def _outside_the_project(
    runtime: Runtime, project: Project, text: str, possible: list[Usage], is_named: bool
) -> Usage:
    """The one registry, of those that the project uses, that has such a package."""
    if not is_named and re.search(r"\.(?:com|org|net|io|dev|app|rs|sh|ai)$", text):  # far likelier a site
        raise _unknown(project, text)
    kinds = _in_use(project) or [PYTHON, JAVASCRIPT]
    possible = [u for u in possible if is_named or (u.release.ecosystem in kinds and not u.release.module)]
    found = []
    for usage in possible:
        _refuse_damaged(project, usage)
        try:
            await find_version(runtime, usage.release, "latest")
            found.append(usage)
        except WebpithError as error:
            if error.code == "not_sent":
                raise _unknown(project, text, error.failure.message) from None
            if error.code != "unknown_package":
                raise
    if len(found) > 1:
        raise _ambiguous(text, [_label(usage) for usage in found], "the registries")
    if not found:
        raise _unknown(project, text)
    return found[0]


async def choose_version(runtime: Runtime, project: Project, usage: Usage, wanted: str = "") -> list[str]:
    """Fill in the release's version: the call's, the installed, the locked, the newest allowed, or the latest."""
    release, installed = usage.release, usage.installed
    locked, lockfile = (usage.locked[1].version, project.shown(usage.locked[0].path)) if usage.locked else ("", "")
    own, notes = installed.version if installed else locked, []
    if wanted and not (own and _fits(release, wanted, own)):
        release.version = await find_version(runtime, release, wanted)
        why = "as the call asks" + (f"; the project has {own}" if own and own != release.version else "")
    elif installed:
        release.version, why = installed.version, f"installed in {project.shown(installed.place)}"
        if locked and not same_version(locked, installed.version):
            why += f", though {lockfile} has {locked}: for that, `source={_label(usage, locked)}`"
    elif locked:
        release.version, why = locked, f"from {lockfile}; it is not installed"
    else:
        _refuse_damaged(project, usage)
        requirement = usage.declared[1].requirement if usage.declared else ""
        manifest = project.shown(usage.declared[0].path) if usage.declared else ""
        try:
            release.version = await find_version(runtime, release, requirement or "latest")
            why = f"the newest that {manifest} allows ({one_line(requirement, 60) or 'any'})"
        except WebpithError as error:
            if error.code != "unknown_package" or not requirement:
                raise
            message = f"{manifest} asks for `{one_line(requirement, 60)}`, from which no version could be told."
            hint = f"Name one, as in `source={_label(usage, 'VERSION')}`. {error.failure.hint or error.failure.message}"
            raise WebpithError("unknown_package", message, hint) from None
        why = why if manifest else "the latest, as it was not found in the project"
    release.is_in_project = release.version == own
    if installed and installed.version == release.version:
        release.installed = installed
    if usage.other_versions and not wanted:
        notes.append(f"The project also has it at {', '.join(usage.other_versions[:5])}.")
    notes += [f"{project.shown(listing.path)} can't be read: {listing.fault}." for listing in usage.damaged]
    return [f"{release}: {why}.", *notes]


def _fits(release: Release, wanted: str, version: str) -> bool:
    """A bare 1.2 means the series, in every ecosystem."""
    if re.fullmatch(r"v?\d+\.\d+\.\d+", wanted):
        return same_version(version, wanted)
    if re.fullmatch(r"v?\d[\w.*+!-]*", wanted):
        return in_series(version, wanted)
    return wanted != "latest" and release.ecosystem.allows(wanted, version)


async def find_version(runtime: Runtime, release: Release, wanted: str, *, is_exact: bool = False) -> str:
    """The newest in the registry that a series, a range or a tag allows. With `is_exact`, 1.2 is 1.2.0."""
    ecosystem, addresses = release.ecosystem, [each.address for each in await release.registries(runtime)]
    key = f"docs.newest {addresses} {ecosystem.normalise(release.name)} {wanted} {is_exact}"
    if remembered := await runtime.key_values.get(key):
        return str(remembered)
    offered = await replace(release, version="").ask(runtime, lambda each: ecosystem.versions(each, release.name))
    offered = {label: version for label, version in offered.items() if is_version(version)}
    latest = offered.get("latest") or newest(list(offered))
    if is_exact:
        version = next((each for each in offered.values() if same_version(each, wanted)), "")
    elif wanted == "latest" or _fits(release, wanted, latest):
        version = latest
    else:
        tagged = "" if wanted[:1].isdecimal() else offered.get(wanted, "")
        version = tagged or newest([each for each in set(offered.values()) if _fits(release, wanted, each)])
    if not version:
        highest = ", ".join(sorted(set(offered.values()), key=version_key, reverse=True)[:6])
        message = f"{release.name} has no version {one_line(wanted, 60)}."
        raise WebpithError("unknown_package", message, f"Its highest: {one_line(highest)}." if highest else "")
    await runtime.key_values.put(key, version, _NEWEST_SECONDS)
    return version


def _refuse_damaged(project: Project, usage: Usage) -> None:
    for listing in usage.damaged:
        message = f"{project.shown(listing.path)} can't be read: {listing.fault}."
        raise WebpithError("invalid_lockfile", message, "Mend it, or have its tool write it again.")


def _label(usage: Usage, version: str = "") -> str:
    locked = usage.locked[1].version if usage.locked else ""
    version = version or (usage.installed.version if usage.installed else locked)
    return f"{usage.release.ecosystem.prefixes[0]}:{usage.release.name}" + (f"@{version}" if version else "")


def _ambiguous(text: str, choices: list[str], where: str) -> WebpithError:
    hint = "Choose " + " or ".join(f"`source={choice}`" for choice in choices) + "."
    return invalid_argument(f"More than one package in {where} is called {one_line(text, 100)}.", hint)


def _near_names(project: Project, text: str) -> str:
    known = {name for ecosystem in ECOSYSTEMS for name in ecosystem.installed_names(project)}
    for ecosystem in ECOSYSTEMS:
        for listing in project.listings(ecosystem.lockfiles, ecosystem.manifests):
            known |= {each.name for each in listing.dependencies if "*" not in each.name}
    close = difflib.get_close_matches(text.lower(), known, 3, 0.75)
    close += sorted((name for name in known if text.lower() in re.split("[/:]", name.lower())), key=len)[:3]
    return ", ".join(f"`{one_line(name, 80)}`" for name in dict.fromkeys(close))


def _unknown(project: Project, text: str, cause: str = "") -> WebpithError:
    near = _near_names(project, text[:100])
    hint = f"The project has {near}." if near else "Check the name, or give its ecosystem, as in `source=npm:axios`."
    return WebpithError("unknown_package", f'No package "{one_line(text, 100)}" was found. {cause}'.rstrip(), hint)
