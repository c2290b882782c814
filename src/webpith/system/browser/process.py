"""One Chromium, with Playwright's driver and the gateway that is its only way out."""

import asyncio
import re
import sys
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, Any

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Playwright, async_playwright

from webpith.errors import WebpithError
from webpith.printable import one_line
from webpith.system.net.credentials import Credentials
from webpith.system.net.guard import Guard
from webpith.system.net.secrets import Secrets
from webpith.system.settings import Settings

from .finding import install_hint, wants_sandbox
from .outgoing import check_all_requests
from .proxy_session import USER, ProxySession
from .tab import Tab

if TYPE_CHECKING:
    from .gateway import Gateway

_OPEN_SECONDS = 20.0
_LAUNCH_MS = 30_000
_STOP_SECONDS = 3.0

# Chromium reads only the last such switch, so this repeats what matters of Playwright's own list.
_DISABLED_FEATURES = (
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect", "DestroyProfileOnBrowserClose"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "ThirdPartyStoragePartitioning"),
    *("msForceBrowserSignIn", "msEdgeUpdateLaunchServicesPreferredVersion", "TcpPortRandomizationWin"),
    # These call the browser's maker.
    *("AimEnabled", "AutofillServerCommunication", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"),
    *("OptimizationHints", "PreconnectToSearch", "Translate"),
    # A spare renderer belongs to one context, and no context is used twice.
    "SpareRendererForSitePerProcess",
    "RenderDocument",  # it builds a second frame for every page
)
_SWITCHES = (
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
    "--disable-blink-features=AutomationControlled",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=1024",
    # No DNS and no UDP: they would go around the gateway.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)


def _identity(version: dict[str, str]) -> dict[str, Any]:
    """The user agent and client hints of this browser as it would give them with a window."""
    full = version["product"].rpartition("/")[2]
    major = full.partition(".")[0]
    agent = re.sub(r"HeadlessChrome/\S+", f"Chrome/{major}.0.0.0", version["userAgent"])
    brands = {"Not:A-Brand": "8", "Chromium": major} | ({"Microsoft Edge": major} if " Edg/" in agent else {})
    hints = {
        "brands": [{"brand": brand, "version": number} for brand, number in brands.items()],
        "fullVersionList": [{"brand": "Not:A-Brand", "version": "8.0.0.0"}, {"brand": "Chromium", "version": full}],
        "platform": {"darwin": "macOS", "win32": "Windows"}.get(sys.platform, "Linux"),
        **{"platformVersion": "", "architecture": "x86", "bitness": "64", "model": "", "mobile": False},
    }
    return {"userAgent": agent, "userAgentMetadata": hints}


def _load_extraction() -> None:
    from webpith.content.html import warm_up

    warm_up()


async def _stop_when_cancelled(playwright: Playwright) -> None:
    """An ending event loop cancels every task, and a moment later Playwright would no longer stop its driver."""
    try:
        await asyncio.Future()
    finally:
        await playwright.stop()
        # By then nobody waits for the driver's exit, and asyncio would complain of it. There is no public way to wait.
        with suppress(AttributeError, TimeoutError):
            driver = playwright.stop.__self__._client._transport._proc  # type: ignore[attr-defined]
            await asyncio.wait_for(driver.communicate(), _STOP_SECONDS)


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


class Process:
    """A running Chromium, from launch to exit."""

    _browser: Browser
    _cdp: CDPSession
    _gateway: "Gateway"
    _identity: dict[str, Any]

    def __init__(self, settings: Settings, guard: Guard, secrets: Secrets, credentials: Credentials) -> None:
        self._credentials = credentials
        self._settings = settings
        self._secrets = secrets
        self._guard = guard
        self._closing = AsyncExitStack()
        self._broken = False
        self._checking: asyncio.Task[None] | None = None

    @property
    def alive(self) -> bool:
        return not self._broken and self._browser.is_connected()

    async def start(self, executables: list[str]) -> None:
        """Use the first executable that starts."""
        try:
            # The driver takes half a second to start, in which this process loads what it will need.
            loop = asyncio.get_running_loop()
            gateway = loop.run_in_executor(None, self._new_gateway)
            gateway.add_done_callback(lambda _: loop.run_in_executor(None, _load_extraction))
            # The driver ends, and takes Chromium along, when its pipe to this process closes: also after kill -9.
            playwright = await async_playwright().start()
            self._closing.push_async_callback(_cancel, asyncio.create_task(_stop_when_cancelled(playwright)))
            self._gateway = await gateway
            await self._gateway.start()
            self._closing.callback(self._gateway.close)
            self._browser = await self._launch_any(playwright, executables)
            self._cdp = await self._browser.new_browser_cdp_session()
            self._identity = _identity(await self._cdp.send("Browser.getVersion"))
        except BaseException as error:
            await self.stop()
            if isinstance(error, WebpithError) or not isinstance(error, Exception):
                raise
            message = f"Playwright did not start: {one_line(str(error), 200)}"
            raise WebpithError("browser_error", message, "Try again.") from error

    async def stop(self) -> None:
        self._broken = True
        with suppress(Exception):  # a driver that has died fails in many ways
            async with asyncio.timeout(_STOP_SECONDS):
                await self._closing.aclose()

    async def open_tab(self, *, acting: bool) -> Tab:
        """Once a tab has been opened for acting, all of this browser's requests are checked for secrets."""
        try:
            async with asyncio.timeout(_OPEN_SECONDS):
                if acting:
                    self._checking = self._checking or asyncio.create_task(check_all_requests(self._cdp, self._secrets))
                    await self._checking
                context = await self._browser.new_context(
                    user_agent=self._identity["userAgent"],
                    viewport={"width": 1280, "height": 900},
                    accept_downloads=False,
                    service_workers="block",
                )
                tab = await Tab.open(context, self._gateway, self._secrets, self._identity)
                if acting:
                    await tab.prepare_for_acting()
                return tab
        except Exception as error:
            self._broken = True
            raise WebpithError("browser_error", "The browser has crashed.", "Try again.") from error

    async def open_window(self, session: ProxySession) -> BrowserContext:
        """A context for the user's own hands, in which pop-ups and timers work as usual."""
        self._gateway.admit(session)
        self._gateway.verifies_all = self._gateway.has_own_ca
        return await self._browser.new_context(
            no_viewport=True,
            accept_downloads=False,
            proxy={
                "server": self._gateway.address,
                "bypass": "<-loopback>",
                "username": USER,
                "password": session.password,
            },
        )

    def _new_gateway(self) -> "Gateway":
        from .gateway import Gateway

        return Gateway(self._settings, self._guard, self._credentials)

    async def _launch_any(self, playwright: Playwright, executables: list[str]) -> Browser:
        failures = {}
        for executable in executables:
            try:
                return await playwright.chromium.launch(
                    executable_path=executable,
                    headless=self._settings.browser_headless,
                    chromium_sandbox=wants_sandbox(self._settings),
                    # Only pages are given the gateway's password, so Chromium's own requests end there.
                    proxy={"server": self._gateway.address, "bypass": "<-loopback>"},
                    args=[*_SWITCHES, f"--ignore-certificate-errors-spki-list={self._gateway.key_digest}"],
                    handle_sigint=False,
                    timeout=_LAUNCH_MS,
                )
            except Error as error:
                failures[executable] = error.message
        raise self._launch_error(failures)

    def _launch_error(self, failures: dict[str, str]) -> WebpithError:
        log = " ".join(failures.values())
        if wants_sandbox(self._settings) and re.search("sandboxing failed|No usable sandbox|SUID sandbox", log):
            hint = "Its sandbox is not permitted here. The user can turn it off with WEBPITH_BROWSER_NO_SANDBOX=1."
        elif not self._settings.browser_headless:
            hint = "A window needs a display. Without one, use WEBPITH_BROWSER_HEADLESS=1 and `login --import`."
        else:
            hint = install_hint(self._settings)
        said = re.search(r"\[err\] (.+)", log)
        message = f"No browser would start; tried {', '.join(failures)}: {one_line(said[1] if said else log, 160)}"
        return WebpithError("browser_unavailable", message, hint)
