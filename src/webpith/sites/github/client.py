"""Requests to GitHub, and the one place that decides where the token goes and what it may read."""

import asyncio
from collections.abc import Callable, Mapping
from typing import TypeVar

from msgspec import Struct

from webpith.errors import WebpithError
from webpith.sites.api import Api, checked, list_of, missing, parse, quoted, with_query
from webpith.sites.catalog import is_listed
from webpith.sites.shapes.writer import Body
from webpith.system.net.messages import Response
from webpith.system.net.urls import Url, parse_url

from .login import cli_token

T = TypeVar("T")

PUBLIC_API = "https://api.github.com"
_PUBLIC_HOSTS = ("github.com", "www.github.com", "gist.github.com", "raw.githubusercontent.com")
PRIVATE_HINT = "For a private one, the user must set GITHUB_TOKEN and the setting `github_private`."


class User(Struct, frozen=True):
    login: str = ""


class Licence(Struct, frozen=True):
    name: str = ""
    spdx_id: str = ""


class Repo(Struct):
    full_name: str
    default_branch: str
    private: bool = True
    visibility: str = "public"
    description: str = ""
    homepage: str = ""
    language: str = ""
    license: Licence = Licence()
    topics: list[str] = []
    stargazers_count: int = 0
    forks_count: int = 0
    open_issues_count: int = 0
    pushed_at: str = ""
    archived: bool = False
    parent: "Repo | None" = None

    @property
    def is_public(self) -> bool:
        return not self.private and self.visibility == "public"


class GitHub:
    """A repository's API. It sends no token until `admit` has found that what it will read may be shown."""

    def __init__(self, api: Api, url: Url, name: str = "") -> None:
        self.api = api
        self.is_public_host = url.host in _PUBLIC_HOSTS
        self.site = "https://github.com" if self.is_public_host else url.origin
        self.base = PUBLIC_API if self.is_public_host else f"{url.origin}/api/v3"
        self.name = name
        self._token = api.settings.github_token if self.is_public_host else ""
        self._may_ask_cli = self.is_public_host and api.settings.github_cli and not self._token
        self.may_see_private = api.settings.github_private or not self.is_public_host
        self.signed_in = False
        self._configured = is_listed(url, api.settings.github_hosts)
        self._repo: Repo | None = None

    @property
    def home(self) -> str:
        return f"{self.site}/{quoted(self.name)}"

    async def has_token(self) -> bool:
        """Asks `gh` for one, if the user allows that and has set none."""
        if self._may_ask_cli:
            self._may_ask_cli, self._token = False, await asyncio.to_thread(cli_token)
            if not self._token:
                self.api.notes.append("`github_cli` is on, but `gh` is not installed or not logged in.")
        return bool(self._token)

    async def admit(self) -> None:
        """Start to use the token, if the repository is public or the user allows private ones."""
        if not await self.has_token():
            return
        try:
            response = await self._send(f"{self.base}/repos/{quoted(self.name)}", signed_in=True, follow=True)
            repo = parse(checked(response).body, Repo)
        except WebpithError as error:
            if error.status == 401:
                self.api.notes.append("GitHub refused the token, so it was not used.")
            return  # whatever can be read without the token is public
        if not repo.is_public and not self.may_see_private:
            raise self.not_found()  # as for a missing one, so that not even its existence shows
        self._repo, self.signed_in = repo, True
        self.api.private |= not repo.is_public
        if "/repos/" not in response.url:
            self.name = repo.full_name  # it was renamed

    def not_found(self) -> WebpithError:
        return missing("GitHub has nothing public at this address.", f"Check the address. {PRIVATE_HINT}")

    @property
    def is_rationed(self) -> bool:
        """Without a token there are 60 requests an hour: too few to send any that may turn out not to be needed."""
        return self.is_public_host and not self.signed_in

    async def repo(self) -> Repo:
        self._repo = self._repo or await self.json("", Repo)
        return self._repo

    async def get(self, path: str, params: Mapping[str, object] = {}, accept: str = "") -> Response:
        """`path` continues the repository's address in the API, unless it is a whole URL."""
        url = with_query(path if path.startswith("http") else f"{self.base}/repos/{quoted(self.name)}{path}", params)
        try:
            return await self._get(url, accept)
        except WebpithError as error:
            if error.code != "rate_limited" or self._token or not self.is_public_host:
                raise
            message = f"{error.failure.message} GITHUB_TOKEN, or the setting `github_cli`, would lift it."
            raise WebpithError.like(error, message=message) from None

    async def _get(self, url: str, accept: str) -> Response:
        is_confined = self.signed_in and not self.may_see_private
        response = await self._send(url, self.signed_in, follow=not is_confined, accept=accept)
        if is_confined and 300 <= response.status < 400 and (location := response.headers.get("location")):
            # An issue may have moved to a private repository, where the token must not follow.
            response = await self._send(parse_url(location, base=url).href, False, follow=True, accept=accept)
        elif self.signed_in and response.url != url and response.url.startswith(f"{self.base}/"):
            self.api.private = True
        if response.status == 404:
            raise self.not_found()
        return checked(response)

    async def json(self, path: str, shape: type[T], params: Mapping[str, object] = {}) -> T:
        return parse((await self.get(path, params)).body, shape)

    async def whole_list(self, what: str, path: str, shape: type[T], params: Mapping[str, object] = {}) -> list[T]:
        first = await self.get(path, {"per_page": 100, **params})
        return await self.api.pages(what, first, list_of(shape), self.get)

    def optional_list(
        self, what: str, path: str, items: Callable[[Response], list[T]], count: int | None = None
    ) -> asyncio.Task[list[T]]:
        """Start to read a secondary list. No request is spent on one whose `count` is known to be zero."""

        async def read() -> list[T]:
            return [] if count == 0 else await self.api.optional_pages(what, f"{path}?per_page=100", items, self.get)

        return self.api.start(read())

    async def raw(self, ref: str, path: str) -> Response:
        """A file's bytes: from the raw host where it can give them, as that spends none of the API's quota."""
        if self.is_public_host and not self.api.private:
            url = f"https://raw.githubusercontent.com/{quoted(self.name)}/{quoted(f'{ref}/{path}'.strip('/'))}"
            response = await self.api.send(url)
            return response if response.ok else checked(response)  # a text that is cut short is still of use
        return await self.get(f"/contents/{quoted(path)}", {"ref": ref}, "application/vnd.github.raw+json")

    async def markdown(self, ref: str, path: str) -> Body:
        root = f"{self.home}/blob/{quoted(ref)}/"
        return Body((await self.raw(ref, path)).text, base=root + quoted(path), root=root)

    async def _send(self, url: str, signed_in: bool, follow: bool, accept: str = "") -> Response:
        at_home = url.startswith(f"{self.base}/")
        return await self.api.send(
            url,
            headers={"accept": accept or "application/vnd.github+json"},
            credentials={"authorization": f"Bearer {self._token}"} if signed_in and at_home and self._token else {},
            anonymous=self.is_public_host,  # the `hosts` setting must not be a way around `github_private`
            configured=self._configured and at_home,
            follow=follow,
        )
