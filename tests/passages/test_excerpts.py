"""A reply from several pages holds what may answer, and stops there."""

from webpith.content.passages import Candidate, Question, choose, prepare_entries
from webpith.document import Document

BOATS = "Boats lie in the harbour, and gulls sit on their masts all day long. " * 5
RETRIES = "A failed delivery is retried five times."


def ask(query, *pages):
    candidates = [
        Candidate(entry, f"https://example.com/{number}")
        for number, markdown in enumerate(pages)
        for entry in prepare_entries(Document(markdown=markdown)).passages
    ]
    return [found.entry.text for found in choose(candidates, Question(query), 4000).passages]


def test_the_best_passage_is_whole_and_another_gives_the_part_that_matches():
    pages = [f"# {name}\n\n{BOATS}\n\n{name}: {RETRIES}\n\n{name} {BOATS}".strip() for name in "ABCD"]
    first, *others = ask("failed delivery retried", *pages)
    assert first in pages and others
    assert all(text.endswith(RETRIES) and any(text in page for page in pages) for text in others)


def test_an_excerpt_begins_with_the_option_that_it_describes():
    pages = [f"# Retry\n\n**`RETRY_{name}`**\n\n{BOATS}\n\nWith {name}, {RETRIES}" for name in "ABCD"]
    texts = ask("failed delivery retried", *pages)
    assert len(texts) > 1 and all("**`RETRY_" in text for text in texts)


def test_a_copy_with_other_link_addresses_is_left_out():
    pages = (f"# Retries\n\n{RETRIES} See [limits](https://example.com/{name}#limits)." for name in "abc")
    assert len(ask("failed delivery retried", *pages)) == 1


def test_passages_far_behind_a_clear_answer_are_left_out():
    others = (f"# Harbour {number}\n\nA delivery of {number} crates came by boat." for number in range(20))
    assert ask("failed delivery retried", f"# Retries\n\n{RETRIES}", *others) == [f"# Retries\n\n{RETRIES}"]


def test_code_that_is_cut_says_so_and_a_definition_has_it_whole():
    code = "```python\n" + "".join(f"send_parcel({number}, to=address_{number})\n" for number in range(90)) + "```"
    page = f"# Post\n\n## `post.send(parcel)`\n\n{code}"
    assert "address_3)\n" in (text := ask("parcel to address_3", page)[0]) and text.endswith("\n[…]\n```")
    assert code in ask("post.send", page)[0]


def test_a_member_of_another_class_is_not_given_as_the_one_asked_for():
    markdown = "# Pools\n\n## `Group.spread(jobs)`\n\nSpread the jobs.\n\n## `Pool.add(job)`\n\nAdd a job."
    entries = prepare_entries(Document(markdown=markdown)).passages
    candidates = [Candidate(entry, "https://example.com/") for entry in entries]
    assert "No definition of `Pool.spread`" in choose(candidates, Question("Pool.spread"), 4000).notes[0]
    assert choose(candidates, Question("Group.spread"), 4000).notes == []
