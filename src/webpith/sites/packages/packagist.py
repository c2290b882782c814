"""Packagist."""

from urllib.parse import unquote

from msgspec import Struct

from webpith.content.versions import newest
from webpith.sites.api import Api, quoted
from webpith.sites.catalog import page_address_of
from webpith.sites.shapes.package import Package, flagged
from webpith.system.net.urls import Url

from .readme import repository_readme
from .versions import no_such_version

PATH = r"/packages/(?P<name>[\w.-]+/[\w.-]+)(?<!\.json)"
PROBE = "https://packagist.org/packages/psr/log"

Links = dict[str, str] | list[str]  # PHP writes an empty map as a list


class Version(Struct):
    version: str
    description: str = ""
    homepage: str = ""
    time: str = ""
    license: list[str] = []
    source: dict[str, str] = {}
    require: Links = {}
    suggest: Links = {}


class Listing(Struct):
    name: str
    versions: dict[str, Version]
    repository: str = ""
    abandoned: str | bool = False


class Reply(Struct):
    package: Listing


async def read(api: Api, url: Url, name: str) -> Package:
    listing = (await api.json(f"https://packagist.org/packages/{quoted(name.lower())}.json", Reply)).package
    versions = listing.versions
    latest = newest([number for number in versions if "dev" not in number]) or next(iter(versions), "")
    wanted = unquote(page_address_of(url).partition("#")[2]) or latest  # the site names a version in the fragment
    found = versions.get(wanted) or versions.get(f"v{wanted}") or versions.get(wanted.removeprefix("v"))
    if not found:
        raise no_such_version(name, wanted, versions)
    successor = f"use {listing.abandoned} instead." if isinstance(listing.abandoned, str) else ""
    repository = found.source.get("url") or listing.repository
    required = found.require if isinstance(found.require, dict) else {}
    return Package(
        name=listing.name,
        version=found.version,
        summary=found.description,
        warnings=[flagged("Abandoned", successor)] if listing.abandoned else [],
        latest=latest,
        published=found.time,
        licence=" OR ".join(found.license),
        repository=repository,
        facts={"Homepage": found.homepage, "Suggests": list(found.suggest)},
        dependencies={"Dependencies": [f"{name} {constraint}" for name, constraint in required.items()]},
        readme=await api.optional(
            "The README", repository_readme(api, repository, [found.source.get("reference", ""), found.version])
        ),
    )
