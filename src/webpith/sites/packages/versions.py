"""The error for a version that a registry does not list."""

from collections.abc import Iterable

from webpith.content.versions import version_key
from webpith.errors import WebpithError
from webpith.sites.api import missing


def no_such_version(name: str, version: str, known: Iterable[str]) -> WebpithError:
    highest = sorted(known, key=version_key, reverse=True)[:8]
    hint = f"Its highest versions: {', '.join(highest)}." if highest else "Check the address."
    return missing(f"{name} has no version {version}.", hint, final=True)
