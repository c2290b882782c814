"""One version of one package, and the registry that may be asked about it."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from msgspec import Struct

from webpith.content.lockfiles.dependency import Origin
from webpith.errors import WebpithError
from webpith.printable import one_line
from webpith.runtime import Runtime

from .ecosystems.contract import Ecosystem, Installed, host_of
from .registry import Registry

T = TypeVar("T")

_BY_SETTING = "The user can name that registry in their own settings."
_BY_ADDRESS = "Give the address of its docs, as `source=URL`."


class Release(Struct):
    ecosystem: Ecosystem
    name: str
    version: str = ""
    module: str = ""
    """The part of it that the call names."""
    installed: Installed | None = None
    is_in_project: bool = False
    """It is the version that the project has installed or locked."""
    origin: Origin = "registry"
    registry: str = ""
    """Where the project's files say that it comes from."""
    other_registries: list[str] = []
    """Those that the project's files name for any package."""
    doubt: str = ""
    """Any other reason to keep its name from a registry."""
    allowed: list[Registry] | None = None

    def __str__(self) -> str:
        return f"{self.name} {self.version}".rstrip()

    async def registries(self, runtime: Runtime) -> list[Registry]:
        """Those that may learn its name: only ever the user's own. Raises `not_sent` if it may be private."""
        if self.allowed is not None:
            return self.allowed
        if self.origin != "registry" or self.doubt:
            why = self.doubt or f"it is a {self.origin} dependency"
            raise WebpithError("not_sent", f"No registry was asked about {self.name}, as {why}.")
        own = await self.ecosystem.registries(runtime, self.name)
        hosts = [host_of(registry.address) for registry in own]
        for address in [self.registry] if self.registry else self.other_registries:
            if host_of(address) not in hosts and not await self.ecosystem.is_public(runtime, address):
                place = one_line(host_of(address), 80)
                message = f"No registry was asked about {self.name}, as the project may take it from {place}."
                raise WebpithError("not_sent", message, _BY_ADDRESS if self.ecosystem.public_registry else _BY_SETTING)
        self.allowed = [each for each in own if host_of(each.address) == host_of(self.registry)] or own
        return self.allowed

    async def ask(self, runtime: Runtime, request: Callable[[Registry], Awaitable[T]]) -> T:
        """From the first registry that knows the package. Raises `unknown_package` if none does."""
        if not (registries := await self.registries(runtime)):
            hint = "Install pip, uv or npm, or name a registry in its settings."
            raise WebpithError("unknown_package", f"No registry is known in which to look for {self}.", hint)
        for registry in registries:
            try:
                return await request(registry)
            except WebpithError as error:
                if error.code != "not_found":
                    raise WebpithError.like(error, message=f"{registry.host}: {error.failure.message}") from None
        raise WebpithError("unknown_package", f"{registries[-1].host} has no {self}.")
