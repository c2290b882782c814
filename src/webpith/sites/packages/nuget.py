"""NuGet."""

import re

from msgspec import Struct, field

from webpith.content.versions import is_prerelease, newest, version_key
from webpith.sites.api import Api, missing, quoted
from webpith.sites.shapes.package import Package, flagged
from webpith.sites.shapes.writer import Body, joined
from webpith.system.net.urls import Url

from .readme import repository_readme, tags_for
from .versions import no_such_version

PATH = r"/packages/(?P<name>\w[\w.-]*)(?:/(?P<version>\d[^/]*))?"
PROBE = "https://www.nuget.org/packages/Newtonsoft.Json"

_MOST_PAGES = 4


class Dependency(Struct):
    id: str
    range: str = ""

    def __str__(self) -> str:
        return f"{self.id} " + re.sub(r"^\[([^,]+), \)$", r">= \1", self.range)


class Group(Struct):
    targetFramework: str = ""
    dependencies: list[Dependency] = []


class Deprecation(Struct):
    message: str = ""
    reasons: list[str] = []
    alternatePackage: dict[str, str] = {}


class Vulnerability(Struct):
    advisoryUrl: str


class Entry(Struct):
    id: str
    version: str
    description: str = ""
    listed: bool = True
    published: str = ""
    licenseExpression: str = ""
    licenseUrl: str = ""
    projectUrl: str = ""
    dependencyGroups: list[Group] = []
    deprecation: Deprecation | None = None
    vulnerabilities: list[Vulnerability] = []


class Leaf(Struct):
    catalogEntry: Entry


class Page(Struct):
    address: str = field(name="@id", default="")
    lower: str = ""
    upper: str = ""
    items: list[Leaf] | None = None


class Index(Struct):
    items: list[Page]


async def read(api: Api, url: Url, name: str, version: str) -> Package:
    index = await api.json(
        f"https://api.nuget.org/v3/registration5-gz-semver2/{quoted(name.lower())}/index.json", Index
    )
    entries = await _entries(api, index.items, wanted := version and _normalised(version))
    latest = newest([number for number, entry in entries.items() if entry.listed] or list(entries))
    if not entries and not version:
        raise missing(f"NuGet lists no version of {name}.")
    if not (found := entries.get(number := wanted or latest)):
        raise no_such_version(name, version, entries)
    files = f"https://api.nuget.org/v3-flatcontainer/{quoted(f'{name.lower()}/{number}')}"
    own_readme = api.optional("", api.text(f"{files}/readme"))
    nuspec = await api.optional("", api.text(f"{files}/{quoted(name.lower())}.nuspec")) or ""
    source = dict(re.findall(r'(\w+)="([^"]*)"', tag[0])) if (tag := re.search(r"<repository\b[^<>]*>", nuspec)) else {}
    repository = source.get("url") or (found.projectUrl if "//github.com/" in found.projectUrl else "")
    if text := await own_readme:
        readme: Body | None = Body(text)
    else:
        readme = await api.optional(
            "The README", repository_readme(api, repository, [source.get("commit", ""), *tags_for(number)])
        )

    frameworks: dict[tuple[str, ...], list[str]] = {}
    for group in found.dependencyGroups:
        needs = tuple(map(str, group.dependencies))
        frameworks.setdefault(needs, []).append(group.targetFramework or "any framework")
    return Package(
        name=found.id,
        version=found.version,
        summary=found.description,
        warnings=_warnings(found),
        latest=entries[latest].version if all(page.items is not None for page in index.items[-1:]) else "",
        published=found.published if found.listed else "",  # unlisting sets it to 1900
        licence=found.licenseExpression or found.licenseUrl,
        repository=repository,
        facts={"Homepage": found.projectUrl, "Frameworks": [group.targetFramework for group in found.dependencyGroups]},
        dependencies={f"Dependencies ({', '.join(names)})": list(needs) for needs, names in frameworks.items()},
        readme=readme,
    )


async def _entries(api: Api, pages: list[Page], wanted: str) -> dict[str, Entry]:
    """A long history comes in pages, oldest first. Read the one with the version, or back to a stable version."""
    for page in reversed(pages if wanted else pages[-_MOST_PAGES:]):
        # Only the numbers are compared: the order of prereleases' labels is the registry's own.
        lower, number, upper = (version_key(each)[0] for each in (page.lower, wanted, page.upper or wanted))
        if page.items is None and (not wanted or lower <= number <= upper):
            page.items = (await api.json(page.address, Page)).items
        entries = (leaf.catalogEntry for leaf in page.items or ())
        if not wanted and any(entry.listed and not is_prerelease(entry.version) for entry in entries):
            break
    return {_normalised(leaf.catalogEntry.version): leaf.catalogEntry for page in pages for leaf in page.items or ()}


def _normalised(version: str) -> str:
    release, dash, tag = version.lower().partition("+")[0].partition("-")
    numbers = [part.lstrip("0") or "0" for part in [*release.split("."), "0", "0", "0"][:4]]
    return ".".join(numbers[: 3 if numbers[3] == "0" else 4]) + dash + tag


def _warnings(entry: Entry) -> list[str]:
    warnings = [] if entry.listed else [flagged("Unlisted")]
    if why := entry.deprecation:
        instead = f"Use {why.alternatePackage['id']} instead." if "id" in why.alternatePackage else ""
        warnings.append(flagged("Deprecated", joined(", ".join(why.reasons), why.message, instead)))
    if entry.vulnerabilities:
        warnings.append(flagged("Vulnerable", ", ".join(each.advisoryUrl for each in entry.vulnerabilities)))
    return warnings
