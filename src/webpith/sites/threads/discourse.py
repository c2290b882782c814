"""Discourse forums, on any host."""

from msgspec import Struct

from webpith.sites.api import Api
from webpith.sites.shapes.thread import Post, Thread, nest
from webpith.sites.shapes.writer import Body, counted, day, joined
from webpith.system.net.urls import Url

PATH = r"(?P<folder>/[\w-]+)??/t/(?:(?!\d+/)[^/]+/)?(?P<topic>\d+)(?:/(?P<linked>\d+))?"
PROBE = "https://discuss.python.org/t/pep-709-inlined-comprehensions/24240"

_POSTS_A_REQUEST = 50
_MOST_POSTS = 1000
_LIKE = 2
_SMALL_ACTION = 3  # "closed", "pinned" and the like


class Action(Struct):
    id: int
    count: int = 0


class Entry(Struct):
    id: int
    post_number: int
    cooked: str
    username: str = ""
    created_at: str = ""
    post_type: int = 1
    reply_to_post_number: int = 0
    accepted_answer: bool = False
    like_count: int = 0
    actions_summary: list[Action] = []


class Stream(Struct):
    posts: list[Entry]
    stream: list[int] = []


class Posts(Struct):
    post_stream: Stream


class Topic(Posts):
    title: str
    tags: list[str | dict[str, object]] = []
    closed: bool = False
    posts_count: int = 0


async def read(api: Api, url: Url, folder: str, topic: str, linked: str) -> Thread:
    address = f"{url.origin}{folder}/t/{topic}"
    found = await api.json(f"{address}.json", Topic)
    entries = {entry.id: entry for entry in found.post_stream.posts}
    rest = [number for number in found.post_stream.stream[:_MOST_POSTS] if number not in entries]
    batches = [rest[at : at + _POSTS_A_REQUEST] for at in range(0, len(rest), _POSTS_A_REQUEST)]
    requests = (api.json(f"{address}/posts.json", Posts, {"post_ids[]": ids}) for ids in batches)
    for task in [api.optional("Some posts", request) for request in requests]:
        if more := await task:
            entries |= {entry.id: entry for entry in more.post_stream.posts}
    ordered = sorted(entries.values(), key=lambda entry: entry.post_number)
    total = len(found.post_stream.stream) or found.posts_count
    if len(entries) < total:
        api.notes.append(
            f"Only {len(entries)} of {total} posts were read; via=http on {address}/NUMBER gives those around one."
        )
    replies = [entry for entry in ordered[1:] if entry.post_type != _SMALL_ACTION]
    if any(str(entry.post_number) == linked for entry in replies):
        api.notes.append(f'This is the topic from its start; section="#post_{linked}" gives the post in the address.')
    tags = [tag if isinstance(tag, str) else tag.get("name") for tag in found.tags]
    solution = next((f"post {entry.post_number}" for entry in replies if entry.accepted_answer), "")
    return Thread(
        title=found.title,
        opening=_post(ordered[0], url),
        facts={"Tags": tags, "State": found.closed and "closed", "Solution": solution},
        posts=nest((entry.post_number, entry.reply_to_post_number, _post(entry, url)) for entry in replies),
    )


def _post(entry: Entry, url: Url) -> Post:
    likes = entry.like_count or sum(action.count for action in entry.actions_summary if action.id == _LIKE)
    return Post(
        author=entry.username,
        body=Body(entry.cooked, html=True, base=url.href),
        date=day(entry.created_at),
        score=counted(likes or None, "like"),
        label=joined(f"Post {entry.post_number}", entry.accepted_answer and "Accepted answer"),
        ids=(f"post_{entry.post_number}",),
    )
