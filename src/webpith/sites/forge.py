"""What the readers of GitHub and GitLab do alike."""

from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

from webpith.errors import WebpithError
from webpith.snapshot import Snapshot
from webpith.system.net.messages import Response
from webpith.system.net.urls import Url

from .api import Api, missing, query_of
from .shapes.building import building, worth_reading
from .shapes.repository import ref_splits

T = TypeVar("T")


async def at_ref(text: str, attempt: Callable[[str, str], Awaitable[T]]) -> T:
    """Try each reading of `text` as a ref and a path, until one exists."""
    for ref, path in ref_splits(text):
        try:
            return await attempt(ref, path)
        except WebpithError as error:
            if error.code != "not_found":
                raise
    raise missing("There is no such branch, tag or path, or the repository is private.")


def is_lfs_pointer(response: Response) -> bool:
    return response.body.startswith(b"version https://git-lfs.github.com/spec/")


async def file_snapshot(api: Api, url: Url, response: Response) -> Snapshot:
    """A repository's file, unchanged: HTML is source here, not a page. Documents and images are read as anywhere."""
    snapshot = await api.convert(url.href, response.body, "text/plain", truncated=response.truncated)
    if query_of(url).get("plain") == "1" and snapshot.media_type == "text/markdown":
        snapshot.document.verbatim = True
    if is_lfs_pointer(response):
        api.notes.append("This is a Git LFS pointer: the file itself could not be read.")
    return snapshot


async def how_built(
    api: Api, paths: Iterable[str], text_of: Callable[[str], Coroutine[Any, Any, str]]
) -> dict[str, object]:
    known = set(paths)
    reads = {path: api.optional(f"The commands in {path}", text_of(path)) for path in worth_reading(sorted(known))}
    return building(known, {path: text for path, read in reads.items() if (text := await read) is not None})
