"""PyPI and indexes like it, asked at the page's own origin."""

import re

from msgspec import Struct

from webpith.sites.api import Api, quoted
from webpith.sites.shapes.package import Package, flagged
from webpith.sites.shapes.writer import Body
from webpith.system.net.urls import Url

PATH = r"/project/(?P<name>[\w.-]+)(?:/(?P<version>v?\d[\w.!+%-]*))?"
PROBE = "/project/requests/"  # on the index that was last read

_SOURCE_LABEL = re.compile(r"source(?:.?code)?|repository|code|github", re.I)
_REPOSITORY = re.compile(r"https://git(?:hub|lab)\.com/(?!sponsors/)[^/]+/[^/]+/?")
_FOR_AN_EXTRA = re.compile(r"\bextra *==")
_LONGEST_LICENCE = 80  # some projects paste the whole text


class Info(Struct):
    name: str
    version: str
    summary: str = ""
    description: str = ""
    license: str = ""
    license_expression: str = ""
    classifiers: list[str] = []
    home_page: str = ""
    project_urls: dict[str, str] = {}
    requires_dist: list[str] = []
    requires_python: str = ""
    yanked: bool = False
    yanked_reason: str = ""


class File(Struct):
    upload_time: str = ""
    yanked: bool = False
    yanked_reason: str = ""


class Vulnerability(Struct):
    id: str
    fixed_in: list[str] = []
    withdrawn: str = ""


class Release(Struct):
    info: Info
    urls: list[File] = []
    vulnerabilities: list[Vulnerability] = []


async def read(api: Api, url: Url, name: str, version: str) -> Package:
    release = await api.json(f"{url.origin}/pypi/{quoted(f'{name}/{version}'.rstrip('/'), '/+!')}/json", Release)
    if not api.private:
        await api.remember("origin pypi", url.origin, 365 * 86400)
    info, files = release.info, release.urls
    links = {label.capitalize(): link for label, link in {"Homepage": info.home_page, **info.project_urls}.items()}
    sources = [link for label, link in links.items() if _SOURCE_LABEL.fullmatch(label)]
    sources += filter(_REPOSITORY.fullmatch, links.values())
    classified = [name.rpartition(" :: ")[2] for name in info.classifiers if name.startswith("License ::")]
    stated = info.license.strip().removeprefix("UNKNOWN")  # what old build tools wrote for none
    licence = info.license_expression or (stated if len(stated) <= _LONGEST_LICENCE else "") or ", ".join(classified)

    warnings = []
    if info.yanked or (files and all(file.yanked for file in files)):
        warnings.append(flagged("Yanked", info.yanked_reason or (files[0].yanked_reason if files else "")))
    if "Development Status :: 7 - Inactive" in info.classifiers:
        warnings.append(flagged("Inactive", "the project says that it is no longer developed."))
    if known := [each for each in release.vulnerabilities if not each.withdrawn]:
        faults = (each.id + (f" (fixed in {', '.join(each.fixed_in)})" if each.fixed_in else "") for each in known)
        warnings.append(flagged("Vulnerable", "; ".join(faults)))
    return Package(
        name=info.name,
        version=info.version,
        summary=info.summary,
        warnings=warnings,
        published=files[0].upload_time if files else "",
        licence=licence or stated,
        repository=sources[0] if sources else "",
        facts={**links, "Python": info.requires_python},
        dependencies={
            "Dependencies": [line for line in info.requires_dist if not _FOR_AN_EXTRA.search(line)],
            "With extras": [line for line in info.requires_dist if _FOR_AN_EXTRA.search(line)],
        },
        readme=Body(info.description),
    )
