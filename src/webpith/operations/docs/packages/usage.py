"""What a project's files and environments say about one package."""

import posixpath

from msgspec import Struct

from webpith.content.lockfiles.dependency import Dependency
from webpith.content.versions import is_version, same_version, version_key

from .ecosystems.contract import Ecosystem, Installed
from .project import Listing, Project
from .release import Release

Mention = tuple[Listing, Dependency]


class Usage(Struct):
    release: Release
    """Still without its version."""
    installed: Installed | None
    locked: Mention | None
    declared: Mention | None
    other_versions: list[str]
    """That the project's files also give."""
    damaged: list[Listing]
    is_near: bool
    """It belongs to the working folder, rather than to a sibling of it."""

    @property
    def is_used(self) -> bool:
        return bool(self.installed or self.locked or self.declared)

    @property
    def is_direct(self) -> bool:
        return self.declared is not None and self.is_near


def find_usage(project: Project, ecosystem: Ecosystem, text: str, beside: Installed | None = None) -> Usage | None:
    """None if `text` can't be one of the ecosystem's names. `beside` is the package that depends on this one."""
    listings = project.listings(ecosystem.lockfiles, ecosystem.manifests)
    by_name: dict[str, list[Mention]] = {}
    for listing in listings:
        for dependency in listing.dependencies:
            by_name.setdefault(ecosystem.normalise(dependency.name), []).append((listing, dependency))
    name, module = ecosystem.identify(project, text, by_name)
    mentions = by_name.get(ecosystem.normalise(name), [])
    if not ecosystem.is_name(name):
        return None

    in_manifests = [mention for mention in mentions if not mention[0].is_lockfile]
    declared = _declared(project, mentions)
    locked = _locked(project, ecosystem, mentions, declared)
    entry = (locked or declared or (None, Dependency(name)))[1]
    name = next(each for each in (entry.name, name) if ecosystem.is_name(each))
    published = entry.published_as if ecosystem.is_name(entry.published_as) else name
    user = next((m[0].folder for m in (declared, locked) if m and project.is_near(m[0].folder)), project.here)
    copy = ecosystem.installed(project, name, entry.version, beside.root if beside else user)
    is_own = copy and (beside or any(project.runs_with(folder, copy.place) for folder in (user, project.here)))
    installed = copy if copy and _is_meant(ecosystem, copy, entry, bool(is_own)) else None

    release = Release(ecosystem, installed.name if installed else published, module=module)
    stated = [locked[1]] if locked and locked[0].is_lockfile else [each for _, each in in_manifests]
    origins = [each.origin for each in (*stated, copy) if each]  # even a copy that is not used may show it private
    release.origin = next((origin for origin in origins if origin != "registry"), "registry")
    release.registry = next(filter(None, (each.registry for each in (*stated, *(m[1] for m in in_manifests)))), "")
    rules = [each for listing in listings for each in listing.dependencies if each.name.endswith("*")]
    release.other_registries = [rule.registry for rule in rules if release.name.startswith(rule.name[:-1])]
    damaged = [listing for listing in listings if listing.fault and project.here.is_relative_to(listing.folder)]
    if copy and copy.is_private:
        release.doubt = "its manifest marks it as private"
    elif damaged:
        release.doubt = f"{project.shown(damaged[0].path)}, which could mark it as private, can't be read"

    versions = {dependency.version for listing, dependency in mentions if project.is_near(listing.folder)}
    others = sorted(versions - {"", entry.version, installed and installed.version}, key=version_key)
    places = [*(listing.folder for listing, _ in mentions), *([installed.place.parent] if installed else [])]
    is_near = any(project.is_near(place) or not place.is_relative_to(project.root) for place in places)
    return Usage(release, installed, locked, declared, others, damaged, is_near)


def _declared(project: Project, mentions: list[Mention]) -> Mention | None:
    """From the nearest manifest that limits its versions. A sibling folder's counts only if no nearer file has it."""
    near = [mention for mention in mentions if project.is_near(mention[0].folder)]
    declared = [mention for mention in near or mentions if not mention[0].is_lockfile]
    return next((m for m in declared if m[1].requirement or m[1].version), next(iter(declared), None))


def _is_meant(ecosystem: Ecosystem, installed: Installed, entry: Dependency, is_own: bool) -> bool:
    """A copy that is installed for other code will do only if it is what the project's files ask for."""
    if not is_version(installed.version) or not ecosystem.is_name(installed.name):
        return False
    if entry.published_as and ecosystem.normalise(entry.published_as) != ecosystem.normalise(installed.name):
        return False  # the package that a fork replaces
    if entry.version:
        return is_own or same_version(installed.version, entry.version)
    return is_own or not entry.requirement or ecosystem.allows(entry.requirement, installed.version)


def _locked(
    project: Project, ecosystem: Ecosystem, mentions: list[Mention], declared: Mention | None
) -> Mention | None:
    """From the nearest file that pins it. Of several copies there, the one that the nearest manifest gets."""
    pinned = [mention for mention in mentions if mention[1].version or mention[0].is_lockfile]
    wanted, user = (declared[1].requirement, declared[0].folder) if declared else ("", project.here)
    if declared:  # another project's lockfile says nothing about this manifest
        related = [m for m in pinned if user.is_relative_to(m[0].folder) or m[0].folder.is_relative_to(user)]
        # A file that fits the manifest comes before one left from another tool. In a subfolder, no other counts.
        is_range = wanted and not declared[1].version
        pinned = [m for m in related if not is_range or ecosystem.allows(wanted, m[1].version)]
        pinned = pinned[:1] + [m for m in related if user.is_relative_to(m[0].folder)]
    if not pinned:
        return None
    listing = pinned[0][0]
    workspace = posixpath.relpath(f"/{project.shown(user)}", f"/{project.shown(listing.folder)}").removeprefix(".")

    def preference(copy: Dependency) -> tuple[object, ...]:
        fits = bool(wanted) and (copy.requirement == wanted, ecosystem.allows(wanted, copy.version))
        return copy.folder == workspace, fits, copy.folder == "", version_key(copy.version), bool(copy.registry)

    copies = [copy for each, copy in mentions if each is listing and (copy.version or listing.is_lockfile)]
    return listing, max(copies, key=preference) if len(copies) > 1 else copies[0]
