"""The user's saved logins: a file for each site, which only they can read."""

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import Struct, field

from webpith.content.addresses import site_name
from webpith.errors import WebpithError, invalid_setting
from webpith.system.settings import config_folder
from webpith.system.store.files import write_atomically

from .addresses import literal
from .urls import Url, parse_url, same_site

_UNSENDABLE = re.compile(r"[\x00-\x1f\x7f;]")


class Cookie(Struct, frozen=True, rename="camel"):
    """As Playwright writes it."""

    name: str
    value: str
    domain: str
    """With a leading dot, subdomains get it too."""
    path: str = "/"
    expires: float = -1
    http_only: bool = False
    secure: bool = False

    @property
    def is_expired(self) -> bool:
        return 0 < self.expires < time.time()

    @property
    def is_sendable(self) -> bool:
        return bool(self.name) and "=" not in self.name and not _UNSENDABLE.search(self.name + self.value)

    def is_for_host(self, host: str) -> bool:
        domain = self.domain.lower().removeprefix(".")
        has_subdomains = self.domain.startswith(".") and "." in domain and not literal(host)
        return host == domain or (has_subdomains and host.endswith(f".{domain}"))

    def is_for_path(self, path: str) -> bool:
        return path == self.path or path.startswith(self.path.rstrip("/") + "/")


class Storage(Struct, rename={"local": "localStorage", "session": "sessionStorage", "databases": "indexedDB"}):
    """What one origin keeps in the browser."""

    origin: str
    local: list[dict[str, str]] = []
    session: list[dict[str, str]] = []
    databases: list[Any] = []


class BrowserState(Struct):
    """Playwright's storage state."""

    cookies: list[Cookie]
    origins: list[Storage] = []


class Login(Struct, kw_only=True):
    """What one site knows the user by. A site is a host and port, with or without `www.`."""

    origin: str
    state: BrowserState
    may_act: bool = False
    """`use` may click and type with it."""
    saved: float = field(default_factory=time.time)

    @classmethod
    def for_site(cls, url: Url, state: BrowserState, *, may_act: bool) -> "Login":
        """Takes the site's own part of a browser's state, and none of any other site's."""
        hosts = (site_name(url.host), f"www.{site_name(url.host)}")
        usable = [cookie for cookie in state.cookies if cookie.is_sendable and not cookie.is_expired]
        cookies = [cookie for cookie in usable if any(map(cookie.is_for_host, hosts))]
        origins = [each for each in state.origins if _is_on(each.origin, url)]
        origins = [each for each in origins if each.local or each.session or each.databases]
        return cls(origin=url.origin, state=BrowserState(cookies, origins), may_act=may_act)

    def cookies_for(self, url: Url) -> list[Cookie]:
        """Whatever their paths. A login that was made over https never travels over plain http."""
        if url.scheme == "http" and not self.origin.startswith("http:"):
            return []
        if _port(url) != _port(parse_url(self.origin)):
            return []
        return [cookie for cookie in self.state.cookies if cookie.is_for_host(url.host) and not cookie.is_expired]


def cookie_values(cookies: list[Cookie], path: str) -> dict[str, str]:
    """Of two with one name, the one with the longer path wins."""
    fitting = sorted((cookie for cookie in cookies if cookie.is_for_path(path)), key=lambda cookie: len(cookie.path))
    return {cookie.name: cookie.value for cookie in fitting}


class Logins:
    """Files are read when they are asked for, so a running server heeds `webpith login` at once."""

    def __init__(self) -> None:
        self._folder = config_folder() / "logins"
        self._read: dict[Path, tuple[object, Login]] = {}

    def get(self, url: Url) -> Login | None:
        return self._load(self._path(url))

    def all(self) -> list[Login]:
        return [login for path in sorted(self._folder.glob("*.json")) if (login := self._load(path))]

    def save(self, login: Login) -> None:
        path = self._path(parse_url(login.origin))
        try:
            write_atomically(path, msgspec.json.encode(login), private=True)
        except OSError as error:
            raise WebpithError("write_failed", f"{path} can't be written: {error.strerror}.") from None

    def forget(self, url: Url) -> bool:
        with suppress(FileNotFoundError):
            self._path(url).unlink()
            return True
        return False

    def _path(self, url: Url) -> Path:
        return self._folder / f"{quote(site_name(url.host), safe='')[:200]}_{_port(url)}.json"

    def _load(self, path: Path) -> Login | None:
        try:
            status = path.stat()
            version = status.st_ino, status.st_mtime_ns, status.st_size
            if path not in self._read or self._read[path][0] != version:
                self._read[path] = version, msgspec.json.decode(path.read_bytes(), type=Login)
        except OSError:
            return None
        except ValueError:
            raise invalid_setting(f"The saved login {path} is damaged.", "Delete it, and sign in again.") from None
        return self._read[path][1]


def _port(url: Url) -> int:
    """http and https on their usual ports are one site."""
    return 443 if url.port == 80 else url.port


def _is_on(origin: str, site: Url) -> bool:
    with suppress(WebpithError):
        return same_site(parse_url(origin), site)
    return False
