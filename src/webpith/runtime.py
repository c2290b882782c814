"""What operations share: the settings, and the system layer's parts, each started on first use."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from .system.net.client import Client
from .system.net.guard import Guard
from .system.net.pacing import RateLimiter
from .system.net.secrets import Secrets
from .system.settings import LoadedSettings
from .system.store.database import Database
from .system.store.key_values import KeyValueStore
from .system.store.pages import Pages
from .system.store.releases import ReleaseIndexes
from .system.store.schema import MIGRATIONS
from .system.trace import start_trace
from .system.workers.pool import Workers

if TYPE_CHECKING:
    from .system.browser.pool import Browser
    from .system.store.index import Index

T = TypeVar("T")


class Runtime:
    """The connections, processes and databases that the calls of one `Web`, command or server share."""

    def __init__(self, loaded: LoadedSettings) -> None:
        self.loaded = loaded
        self.settings = settings = loaded.settings
        self.guard = Guard(settings)
        self.secrets = Secrets(settings)
        start_trace(self.secrets, verbose=settings.verbose)
        self.client = Client(settings, self.guard, self.secrets)
        self.workers = Workers()
        self.database = Database(Path(settings.home) / "store.sqlite", MIGRATIONS)
        self.releases = ReleaseIndexes(settings.home)
        self.pages = Pages(self.database, settings, self.releases.size)
        self.key_values = KeyValueStore(self.database)
        self.limiter = RateLimiter(self.key_values)
        self._shared: dict[object, object] = {}
        self.one_shot = False
        """The process is a command, which exits after this call."""
        self.closing = AsyncExitStack()
        """Clean-up to run when the `Web` closes, last in first out."""
        self.closing.push_async_callback(self.database.close)
        self.closing.callback(self.workers.close)
        self.closing.callback(self.client.close)

    def shared(self, make: "Callable[[Runtime], T]") -> T:
        """What a higher layer keeps for the life of this runtime: `make` is called once."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(T, self._shared[make])

    @cached_property
    def browser(self) -> "Browser":
        from .system.browser.pool import Browser

        browser = Browser(self.settings, self.guard, self.client)
        self.closing.push_async_callback(browser.close)
        return browser

    @cached_property
    def index(self) -> "Index":
        from .system.store.index import Index

        index = Index(self.database, self.settings, self.workers)
        self.closing.push_async_callback(index.close)
        return index
