"""Issues and pull requests."""

from asyncio import Task

from msgspec import Struct

from webpith.content.markdown.blocks import fenced
from webpith.document import Document
from webpith.sites.api import list_of, query_of
from webpith.sites.shapes.thread import FileChange, Post, Thread, nest
from webpith.sites.shapes.writer import Body, DocumentWriter, counted, day, joined
from webpith.system.net.urls import Url

from .client import GitHub, User

_HUNK_LINES = 6
_LISTED = 50
_LIST_PAGE = 100
_MOST_LIST_PAGES = 3
_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
_REACTIONS = {"+1": "👍", "-1": "👎", "heart": "❤", "hooray": "🎉", "rocket": "🚀", "laugh": "😄", "confused": "😕"}


class Named(Struct, frozen=True):
    name: str = ""
    title: str = ""


class Comment(Struct):
    id: int
    body: str = ""
    user: User = User()
    created_at: str = ""
    author_association: str = ""
    reactions: dict[str, int | str] = {}

    def post(self, github: GitHub, *ids: str, label: str = "", before: str = "") -> Post:
        role = f" ({self.author_association.lower()})" if self.author_association in _MAINTAINERS else ""
        score = " ".join(
            f"{sign}{self.reactions[name]}" for name, sign in _REACTIONS.items() if self.reactions.get(name)
        )
        body = Body(before + self.body, base=f"{github.home}/issues/")
        author = (self.user.login or "ghost") + role
        return Post(author=author, body=body, date=day(self.created_at), score=score, label=label, ids=ids)


class Review(Comment):
    state: str = ""
    submitted_at: str = ""


class LineComment(Comment):
    path: str = ""
    line: int = 0
    original_line: int = 0
    diff_hunk: str = ""
    in_reply_to_id: int = 0
    pull_request_review_id: int = 0


class Branch(Struct, frozen=True):
    ref: str = ""
    label: str = ""


class Issue(Comment, kw_only=True):
    """A pull request has all of an issue's fields."""

    id: int = 0
    number: int
    title: str
    state: str
    state_reason: str = ""
    repository_url: str = ""
    closed_at: str = ""
    labels: list[Named] = []
    assignees: list[User] = []
    milestone: Named = Named()
    comments: int | None = None
    review_comments: int | None = None
    pull_request: dict[str, object] | None = None
    draft: bool = False
    merged_at: str = ""
    base: Branch = Branch()
    head: Branch = Branch()
    commits: int | None = None
    changed_files: int = 0
    additions: int = 0
    deletions: int = 0


class ChangedFile(Struct):
    filename: str
    status: str = ""
    previous_filename: str = ""
    additions: int = 0
    deletions: int = 0
    patch: str = ""

    def change(self) -> FileChange:
        status = f"renamed from {self.previous_filename}" if self.previous_filename else self.status
        return FileChange(self.filename, self.patch, f"{status} +{self.additions} -{self.deletions}".strip())


async def read_issue(github: GitHub, url: Url, number: str) -> Thread:
    early = None if github.is_rationed else _start_comments(github, number)
    issue = await github.json(f"/issues/{number}", Issue)
    if issue.pull_request is not None:
        return await read_pull(github, url, number, comments=early)
    comments = await (early or _start_comments(github, number, issue.comments))
    thread = thread_of(github, issue)
    thread.posts = [each.post(github, f"issuecomment-{each.id}") for each in comments]
    return thread


async def read_pull(
    github: GitHub, url: Url, number: str, tab: str = "", comments: Task[list[Comment]] | None = None
) -> Thread:
    path = f"/pulls/{number}"
    asked = github.api.start(github.json(path, Issue))
    on_page, on_code = None, None  # how many comments there are, if that is worth waiting for
    if github.is_rationed:
        on_page, on_code = (await asked).comments, (await asked).review_comments
    comments = comments or _start_comments(github, number, on_page)
    reviews = github.optional_list("The reviews", f"{path}/reviews", list_of(Review))
    on_lines = github.optional_list("The comments on lines", f"{path}/comments", list_of(LineComment), on_code)
    files = github.optional_list("The diff", f"{path}/files", list_of(ChangedFile))
    pull = await asked

    thread = thread_of(github, pull)
    size = joined(counted(pull.commits, "commit"), counted(pull.changed_files, "file"))
    thread.facts = {
        **thread.facts,
        "Merges": f"{pull.head.label or pull.head.ref} into {pull.base.ref}",
        "Size": f"{size} · +{pull.additions} -{pull.deletions}",
    }
    events = [
        (each.created_at, f"c{each.id}", "", each.post(github, f"issuecomment-{each.id}")) for each in await comments
    ]
    for review in await reviews:
        # A pending review is the token owner's unpublished draft; an empty one only holds comments on lines.
        if review.state != "PENDING" and (review.body or review.state != "COMMENTED"):
            review.created_at = review.submitted_at
            label = f"Review: {review.state.replace('_', ' ').lower()}"
            post = review.post(github, f"pullrequestreview-{review.id}", label=label)
            events.append((review.submitted_at, f"r{review.id}", "", post))
    pending = {review.id for review in await reviews if review.state == "PENDING"}
    replies = [_on_line(github, each) for each in await on_lines if each.pull_request_review_id not in pending]
    thread.posts = nest(event[1:] for event in sorted([*events, *replies], key=lambda event: event[0]))
    thread.changes = [file.change() for file in await files]
    thread.changes_first = bool(tab)
    if 0 < len(thread.changes) < pull.changed_files:
        github.api.notes.append(
            f"The diff has {len(thread.changes)} of {pull.changed_files} files; all: {github.home}/pull/{number}.diff"
        )
    return thread


async def read_list(github: GitHub, url: Url, kind: str) -> Document | None:
    if query_of(url):
        return None  # a search, which the page does
    issues: list[Issue] = []
    for page in range(1, _MOST_LIST_PAGES + 1):  # the API lists pull requests among the issues
        batch = await github.json(f"/{kind}", list[Issue], {"per_page": _LIST_PAGE, "page": page})
        issues += [issue for issue in batch if issue.pull_request is None]
        if len(batch) < _LIST_PAGE or len(issues) >= _LISTED // 2:
            break
    has_more = len(batch) == _LIST_PAGE or len(issues) > _LISTED
    if has_more and not issues:
        return None  # only the page can find them
    writer = DocumentWriter(f"{github.name}: open {'issues' if kind == 'issues' else 'pull requests'}")
    writer.add(f"Each is at {github.home}/issues/NUMBER" if issues else "None is open.")
    writer.bullets(
        joined(f"#{issue.number} {issue.title}", issue.user.login, day(issue.created_at), _labels(issue))
        for issue in issues[:_LISTED]
    )
    if has_more:
        github.api.notes.append("These are the newest; add ?page=2 or ?q=WORDS to the address for others.")
    return writer.document(url.href)


def _start_comments(github: GitHub, number: str, count: int | None = None) -> Task[list[Comment]]:
    return github.optional_list("The comments", f"/issues/{number}/comments", list_of(Comment), count)


def thread_of(github: GitHub, issue: Issue) -> Thread:
    state = "merged" if issue.merged_at else issue.state
    reason = issue.state_reason.replace("_", " ")
    name = issue.repository_url.partition("/repos/")[2] or github.name  # it may have been transferred
    facts = {
        "In": f"{name}#{issue.number}",
        "State": joined(state, issue.draft and "draft", reason, day(issue.merged_at or issue.closed_at)),
        "Labels": _labels(issue),
        "Assignees": [user.login for user in issue.assignees],
        "Milestone": issue.milestone.title,
    }
    return Thread(title=issue.title, opening=issue.post(github, f"issue-{issue.id}"), facts=facts)


def _labels(issue: Issue) -> str:
    return ", ".join(label.name for label in issue.labels)


def _on_line(github: GitHub, comment: LineComment) -> tuple[str, str, str, Post]:
    label = hunk = ""
    if not comment.in_reply_to_id:
        line = comment.line or comment.original_line
        label = f"On `{comment.path}{f':{line}' if line else ''}`" + (
            " (outdated)" if line and not comment.line else ""
        )
        hunk = comment.diff_hunk and fenced("\n".join(comment.diff_hunk.splitlines()[-_HUNK_LINES:]), "diff") + "\n\n"
    post = comment.post(github, f"discussion_r{comment.id}", f"r{comment.id}", label=label, before=hunk)
    return comment.created_at, f"l{comment.id}", f"l{comment.in_reply_to_id}", post
