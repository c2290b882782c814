"""`webpith login`."""

import asyncio
import sys
import threading
import time
from contextlib import suppress

import click

from webpith.errors import WebpithError, invalid_argument
from webpith.printable import counted, duration
from webpith.system.browser.finding import find_browsers
from webpith.system.net.cookie_files import read_cookie_file
from webpith.system.net.guard import Guard
from webpith.system.net.logins import BrowserState, Login, Logins
from webpith.system.net.urls import Url, parse_typed_url
from webpith.system.settings import Settings, load_settings

from .commands import config_file, settings_flags
from .inputs import read_text
from .operation import exit_with, say, warn


@click.command("login", params=settings_flags())
@click.argument("url", required=False)
@click.option("--import", "source", metavar="FILE", help="Take it from a cookies.txt or a Playwright state file.")
@click.option("--act", is_flag=True, help="Let the agent also click and type with it, through use_page.")
@click.option("--list", "lists", is_flag=True, help="List the saved logins.")
@click.option("--forget", is_flag=True, help="Delete the site's login.")
def command(url: str | None, source: str | None, act: bool, lists: bool, forget: bool, config: str | None) -> None:
    """Sign in to a site in a window, so that webpith can read it as you."""
    try:
        if lists or not (url or source or act or forget):
            _list()
        elif not url:
            raise invalid_argument("No site was named.", "Try: webpith login https://example.com")
        elif forget:
            _forget(parse_typed_url(url))
        else:
            _save(load_settings(config_file(config)).settings, parse_typed_url(url), source, may_act=act)
    except WebpithError as error:
        raise exit_with(error) from None


def _list() -> None:
    logins = Logins().all()
    for login in logins:
        say(f"{login.origin}  {_contents(login)}; saved {duration(time.time() - login.saved)} ago")
    if not logins:
        warn("No login is saved.")


def _forget(url: Url) -> None:
    if not Logins().forget(url):
        raise invalid_argument(f"No login is saved for {url.origin}.", "`webpith login --list` lists them.")
    warn(f"Forgot the login for {url.origin}. Pages that were read with it stay saved until `webpith cache prune`.")


def _save(settings: Settings, url: Url, source: str | None, *, may_act: bool) -> None:
    state = read_cookie_file(read_text(source)) if source else asyncio.run(_sign_in(settings, url))
    login = Login.for_site(url, state, may_act=may_act)
    if not login.state.cookies and not login.state.origins:
        message = f"{source or 'The window'} has no current cookie or storage for {url.origin}, so nothing was saved."
        raise WebpithError("auth_required", message, "Sign in there first, and check the address.")
    Logins().save(login)
    warn(f"Saved the login for {url.origin}: {_contents(login)}.")
    if _is_refused(settings, url):
        warn(f"Its host is private. To let it be read: webpith allow {url.origin}")


async def _sign_in(settings: Settings, url: Url) -> BrowserState:
    find_browsers(settings)  # says what to install, where the import below would fail
    from webpith.system.browser.sign_in import sign_in

    guard, done, loop = Guard(settings), asyncio.Event(), asyncio.get_running_loop()
    guard.allow(url.origin)

    def wait_for_enter() -> None:
        with suppress(OSError, ValueError, RuntimeError):
            if sys.stdin.readline():
                loop.call_soon_threadsafe(done.set)

    threading.Thread(target=wait_for_enter, daemon=True).start()
    warn("Sign in in the window. Then close it, or press Enter here.")
    state, refusals = await sign_in(settings, guard, url, done)
    for refusal in refusals:
        warn(refusal)
    return state


def _is_refused(settings: Settings, url: Url) -> bool:
    try:
        asyncio.run(Guard(settings).route(url.scheme, url.host, url.port))
    except WebpithError as error:
        return error.code == "blocked_address"
    return False


def _contents(login: Login) -> str:
    cookies = [cookie for cookie in login.state.cookies if not cookie.is_expired]
    kept = counted(len(cookies), "cookie") + (" and storage" if login.state.origins else "")
    purpose = "to read and act" if login.may_act else "to read only"
    return f"{kept}, {purpose}" if cookies or login.state.origins else "expired"
