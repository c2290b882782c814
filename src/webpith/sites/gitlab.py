"""GitLab: a project, its folders and files, issues and merge requests."""

import re
from collections.abc import Mapping
from functools import partial
from typing import TypeVar

from msgspec import Struct

from webpith.errors import WebpithError
from webpith.snapshot import Snapshot
from webpith.system.net.messages import Response
from webpith.system.net.urls import Url

from .api import Api, list_of, missing, parse, quoted, with_query
from .catalog import is_listed
from .forge import at_ref, file_snapshot, how_built
from .maps import RepositoryFile, RepositoryMap
from .shapes.repository import Repository, readme_among
from .shapes.thread import FileChange, Post, Thread, nest
from .shapes.writer import Body, day, joined

T = TypeVar("T")

PATH = (
    r"/(?!(?:-|api|admin|dashboard|explore|groups|help|users|uploads)/)(?P<name>[\w.][\w.-]*(?:/[\w.][\w.-]*)+?)(?:\.git)?"
    r"(?:(?:/-)?/(?P<kind>blob|raw|tree|(?:issues|work_items|merge_requests)(?=/\d))/(?P<rest>.+))?"
)
PROBE = "https://gitlab.com/gitlab-org/cli"

_PLACES = {"Issues": "issues", "Merge requests": "merge_requests", "Releases": "releases", "Pipelines": "pipelines"}


class Person(Struct, frozen=True):
    username: str = ""


class Project(Struct):
    path_with_namespace: str
    default_branch: str = "HEAD"
    description: str = ""
    readme_url: str = ""
    license: dict[str, str] = {}
    topics: list[str] = []
    star_count: int = 0
    forks_count: int = 0
    last_activity_at: str = ""
    archived: bool = False


class Entry(Struct):
    name: str
    path: str
    type: str


class Issue(Struct):
    """A merge request has all of an issue's fields."""

    title: str
    state: str
    description: str = ""
    author: Person = Person()
    created_at: str = ""
    labels: list[str] = []
    assignees: list[Person] = []
    upvotes: int = 0
    draft: bool = False
    source_branch: str = ""
    target_branch: str = ""


class Position(Struct):
    new_path: str = ""
    new_line: int = 0
    old_line: int = 0


class Note(Struct):
    id: int | str
    body: str = ""
    note: str = ""
    """The body, as the site's own pages get it."""
    author: Person = Person()
    created_at: str = ""
    system: bool = False
    position: Position | None = None
    discussion_id: str = ""


class Discussion(Struct):
    notes: list[Note]


class Diff(Struct):
    new_path: str
    old_path: str = ""
    diff: str = ""
    new_file: bool = False
    deleted_file: bool = False


class Changes(Struct):
    changes: list[Diff]
    overflow: bool = False


class GitLab:
    def __init__(self, api: Api, url: Url, name: str) -> None:
        self.api = api
        self.origin = url.origin.replace("://www.gitlab.com", "://gitlab.com")
        self.home = f"{self.origin}/{name}"
        self._base = f"{self.origin}/api/v4/projects/{quoted(name, '')}"
        self._configured = is_listed(url, api.settings.gitlab_hosts)

    async def get(self, path: str, params: Mapping[str, object] = {}) -> Response:
        url = path if path.startswith("http") else self._base + path
        return await self.api.get(url, params, configured=self._configured and url.startswith(f"{self.origin}/"))

    async def json(self, path: str, shape: type[T], params: Mapping[str, object] = {}) -> T:
        return parse((await self.get(path, params)).body, shape)

    async def whole_list(self, what: str, path: str, shape: type[T], params: Mapping[str, object] = {}) -> list[T]:
        first = await self.get(with_query(path, {"per_page": 100, **params}))
        return await self.api.pages(what, first, list_of(shape), self.get)

    async def file(self, ref: str, path: str) -> Response:
        return await self.get(f"/repository/files/{quoted(path, '')}/raw", {"ref": ref, "lfs": "true"})

    async def readme(self, ref: str, path: str) -> Body:
        root = f"{self.home}/-/blob/{quoted(ref)}/"
        return Body((await self.file(ref, path)).text, base=root + quoted(path), root=root)

    async def folder(self, ref: str, path: str, recursive: bool = False) -> tuple[str, str, list[Entry]]:
        params = {"ref": ref, "path": path, "recursive": "true" if recursive else ""}
        entries = await self.whole_list("Files", "/repository/tree", Entry, params)
        if not entries:  # git has no empty folders, and before 17.7 GitLab answered so for a wrong path
            raise missing("There is no such folder.")
        return ref, path, entries


async def read(api: Api, url: Url, name: str, kind: str, rest: str) -> Repository | Thread | Snapshot | None:
    gitlab = GitLab(api, url, name)
    if kind in ("blob", "raw"):
        try:
            return await file_snapshot(api, url, await at_ref(rest, gitlab.file))
        except WebpithError as error:
            if kind == "raw" or error.code != "not_found":
                raise
    if kind in ("blob", "tree"):  # a README's links to folders lead to /blob/
        ref, path, entries = await at_ref(rest, gitlab.folder)
        page = Repository(name=f"{name}/{path}".rstrip("/"), facts={"Ref": ref}, entries=_names(entries))
        page.files_at = f"{gitlab.home}/-/blob/{quoted(rest)}/"
        if readme := readme_among(page.entries):
            page.readme = await api.optional("The README", gitlab.readme(ref, f"{path}/{readme}".lstrip("/")))
        return page
    if kind:
        number = re.fullmatch(r"(\d+)(/diffs)?", rest)
        return number and await _read_thread(gitlab, name, kind.replace("work_items", "issues"), *number.groups(""))
    listing = api.optional("The list of files", gitlab.folder("", ""))
    project, page = await _read_project(gitlab)
    page.entries = _names(listed[2]) if (listed := await listing) else []
    page.files_at = f"{gitlab.home}/-/blob/{quoted(project.default_branch)}/"
    return page


async def map_repository(api: Api, url: Url, name: str, kind: str, rest: str) -> RepositoryMap | None:
    if kind not in ("", "tree"):
        return None
    gitlab = GitLab(api, url, name)

    async def text_of(path: str) -> str:
        return (await gitlab.file(ref, path)).text

    described = api.start(_read_project(gitlab))
    ref, _, entries = await (
        at_ref(rest, partial(gitlab.folder, recursive=True)) if rest else gitlab.folder("", "", True)
    )
    project, page = await described
    ref = ref or project.default_branch
    paths = sorted(entry.path for entry in entries if entry.type != "tree")
    # Folders are listed first, so a list that was cut short may name some without their files.
    filled = {path[: at + 1] for path in paths for at, sign in enumerate(path) if sign == "/"}
    paths += [f"{entry.path}/" for entry in entries if entry.type == "tree" and f"{entry.path}/" not in filled]
    at = f"{gitlab.home}/-/{{}}/{quoted(ref)}/"
    files = [
        RepositoryFile(path, at.format("tree" if path[-1] == "/" else "blob") + quoted(path)) for path in sorted(paths)
    ]
    places = {title: f"{gitlab.home}/-/{path}" for title, path in _PLACES.items()}
    overview = page.overview(gitlab.home, await how_built(api, paths, text_of), places)
    return RepositoryMap(url=gitlab.home, name=page.name, ref=ref, overview=overview, files=files)


async def _read_project(gitlab: GitLab) -> tuple[Project, Repository]:
    project = await gitlab.json("", Project, {"license": "true"})
    facts = {
        "State": project.archived and "ARCHIVED",
        "Licence": project.license.get("name"),
        "Default branch": project.default_branch,
        "Last activity": day(project.last_activity_at),
        "Activity": f"{project.star_count} stars, {project.forks_count} forks",
        "Topics": project.topics,
    }
    page = Repository(name=project.path_with_namespace, description=project.description, facts=facts)
    if name := project.readme_url.rpartition("/")[2]:
        page.readme = await gitlab.api.optional("The README", gitlab.readme(project.default_branch, name))
    return project, page


async def _read_thread(gitlab: GitLab, name: str, kind: str, number: str, tab: str) -> Thread:
    path, is_issue = f"/{kind}/{number}", kind == "issues"
    notes = gitlab.api.optional("The comments", _read_notes(gitlab, path))
    diffs = None if is_issue else gitlab.api.optional("The diff", _read_diffs(gitlab, path))
    issue = await gitlab.json(path, Issue)
    body = Body(issue.description, base=f"{gitlab.home}/", root=f"{gitlab.home}/")
    score = f"👍{issue.upvotes}" if issue.upvotes else ""
    facts = {
        "In": f"{name}{'#' if is_issue else '!'}{number}",
        "State": joined(issue.state, issue.draft and "draft"),
        "Merges": not is_issue and f"{issue.source_branch} into {issue.target_branch}",
        "Labels": issue.labels,
        "Assignees": [person.username for person in issue.assignees],
    }
    return Thread(
        title=issue.title,
        opening=Post(author=issue.author.username, body=body, date=day(issue.created_at), score=score),
        facts=facts,
        posts=_posts(await notes or [], gitlab.home),
        changes=[_change(diff) for diff in (diffs and await diffs) or ()],
        changes_first=bool(tab),
    )


async def _read_notes(gitlab: GitLab, path: str) -> list[Note]:
    try:
        return await gitlab.whole_list("Comments", f"{path}/notes", Note, {"sort": "asc"})
    except WebpithError as error:
        if error.status not in (401, 403, 404):
            raise
        try:  # the API wants a token even in a public project, but the page's own request does not
            first = await gitlab.get(f"{gitlab.home}/-{path}/discussions.json", {"per_page": 100})
        except WebpithError:
            raise error from None
    discussions = await gitlab.api.pages("Threads of comments", first, list_of(Discussion), gitlab.get)
    return [note for discussion in discussions for note in discussion.notes]


async def _read_diffs(gitlab: GitLab, path: str) -> list[Diff]:
    try:
        return await gitlab.whole_list("Files", f"{path}/diffs", Diff, {"per_page": 30})
    except WebpithError as error:
        if error.code == "rate_limited":
            raise
    older = await gitlab.json(f"{path}/changes", Changes)  # before GitLab 15.7
    if older.overflow:
        gitlab.api.notes.append(f"The diff is cut short; all of it: {gitlab.home}/-{path}.diff")
    return older.changes


def _posts(notes: list[Note], home: str) -> list[Post]:
    firsts: dict[str, int | str] = {}
    entries = []
    for note in sorted((note for note in notes if not note.system), key=lambda note: note.created_at):
        first, place = firsts.setdefault(note.discussion_id or str(note.id), note.id), note.position
        label = f"On `{place.new_path}:{place.new_line or place.old_line}`" if place and first == note.id else ""
        body = Body(note.body or note.note, base=f"{home}/", root=f"{home}/")
        post = Post(
            author=note.author.username, body=body, date=day(note.created_at), label=label, ids=(f"note_{note.id}",)
        )
        entries.append((note.id, first, post))
    return nest(entries)


def _change(diff: Diff) -> FileChange:
    renamed = f"renamed from {diff.old_path}" if diff.old_path not in ("", diff.new_path) else ""
    return FileChange(
        diff.new_path, diff.diff, "added" if diff.new_file else "removed" if diff.deleted_file else renamed
    )


def _names(entries: list[Entry]) -> list[str]:
    return [entry.name + ("/" if entry.type == "tree" else "") for entry in entries]
