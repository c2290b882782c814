"""The README of a package whose registry serves none, from its repository."""

import re

from webpith.errors import WebpithError
from webpith.sites.api import Api, missing
from webpith.sites.github.client import GitHub
from webpith.sites.github.files import read_readme
from webpith.sites.gitlab import GitLab
from webpith.sites.shapes.package import web_address
from webpith.sites.shapes.writer import Body
from webpith.system.net.urls import parse_url

_REPOSITORY = re.compile(
    r"https?://(?:www\.)?(git(?:hub|lab)\.com)/([\w.-]+/[\w.-]+)(?:(?:/-)?/tree/[^/]+/([^?#]*))?(?:[/?#].*)?"
)


def tags_for(version: str) -> list[str]:
    return [f"v{version.removeprefix('v')}", version.removeprefix("v")]


async def repository_readme(api: Api, repository: str, refs: list[str], folder: str = "") -> Body:
    """At the first of `refs` that exists, else on the default branch. No token is sent: a manifest can name any."""
    if not (found := _REPOSITORY.fullmatch(web_address(repository))):
        raise missing("The registry serves none, and names no repository on GitHub or GitLab.")
    host, name, folder = parse_url(f"https://{found[1]}"), found[2], folder or (found[3] or "").strip("/")
    github, path = GitHub(api, host, name), f"{folder}/README.md".lstrip("/")
    read_at = GitLab(api, host, name).readme if host.host == "gitlab.com" else github.markdown
    refs = [ref for ref in refs if ref]
    attempts = {ref: api.optional("", read_at(ref, path)) for ref in (*refs, "HEAD")}
    readme = None
    for ref, attempt in attempts.items():
        if (readme := await attempt) and ref != "HEAD":
            return readme
    if not readme and host.host == "gitlab.com":
        raise missing("The repository has no README.md.")
    if not readme:  # it has another name, which only the API can tell, at the cost of quota
        for ref in refs[:1]:
            try:
                return await read_readme(github, ref, folder)
            except WebpithError as error:
                if error.code != "not_found":
                    raise
        readme = await read_readme(github, "", folder)
    api.notes.append("The README is that of the repository's default branch, which may differ from this version's.")
    return readme
