"""Which URLs may be shown to a third party."""

from webpith.errors import WebpithError
from webpith.runtime import Runtime
from webpith.system.net.addresses import is_local_name, literal
from webpith.system.net.secrets import is_signed
from webpith.system.net.urls import Url

from .context import ReadContext


async def admit(context: ReadContext, name: str) -> None:
    """Raise unless a third party may be asked for the page."""
    if context.url.app_route:
        raise _not_sent("only a browser can follow the URL's hash route")
    request = context.request
    await _refuse_private(context.runtime, context.url, asked_for=request.via == name or request.bypass)
    if context.schedule.before_hop and not context.failures:
        await context.schedule.before_hop(context.url)  # a crawl's scope and robots.txt hold whoever does the reading


async def is_public(runtime: Runtime, url: Url, *, asked_for: bool) -> bool:
    try:
        await _refuse_private(runtime, url, asked_for=asked_for)
    except WebpithError:
        return False
    return True


async def _refuse_private(runtime: Runtime, url: Url, *, asked_for: bool) -> None:
    """Raise unless the URL is public. A name that does not resolve may be a dead site's, or an intranet's."""
    if url.login or is_signed(url.query) or runtime.client.credentials.for_url(url, private_host=True):
        raise _not_sent("the URL comes with credentials")
    is_private = not literal(url.host) and is_local_name(url.host)
    try:
        is_private = is_private or (await runtime.guard.route(url.scheme, url.host, url.port)).private
    except WebpithError as error:
        if error.code not in ("blocked_address", "dns_error"):
            raise
        is_private = error.code == "blocked_address" or runtime.guard.is_listed(url.host, url.port)
        if not is_private and not asked_for:
            raise _not_sent("the host is unknown, and may be private") from None
    if is_private:
        raise _not_sent("the host is private")


def _not_sent(reason: str) -> WebpithError:
    return WebpithError("not_sent", f"The URL was not sent to this third party, because {reason}.")
