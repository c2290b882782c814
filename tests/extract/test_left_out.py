"""Where an article ends, and the note that counts what was left out of it."""

import numpy as np
import pytest

from webpith.content.html import extract
from webpith.content.html.choose import choose
from webpith.content.html.choose.network import PAGE_TYPES
from webpith.content.html.choose.outline import Outline
from webpith.content.html.prepare import prepare

URL = "https://site.example/blog/post"


class Given:
    """Stands for a network that scores the paragraphs as they say: "Sure", "Unsure", or else nothing."""

    def __init__(self, paragraphs):
        self.scores = np.array([{"Sure": 0.99, "Unsure": 0.08}.get(text.split()[0], 0.001) for text in paragraphs])

    def predict(self, _):
        return self.scores.copy(), dict.fromkeys(PAGE_TYPES, 0.0) | {"article": 1.0}


def part(name, word, count, words=60):
    """A class, and so many paragraphs that start with `word`."""
    return name, [f"{word} {' '.join([name, chr(97 + number) * 5] * (words // 2))}." for number in range(count)]


def chosen(*parts):
    """The text and notes of an article of these parts."""
    html = "".join(f"<div class={name}><p>{'<p>'.join(paragraphs)}</div>" for name, paragraphs in parts)
    page = prepare(f"<h1>Title</h1>{html}", URL)
    left_out = choose(page, Given(["Sure", *(text for _, texts in parts for text in texts)]))
    return page.body.text, left_out.notes()


def test_a_sidebar_before_a_manual_goes_however_likely_it_seems():
    links = "".join(f'<li><a href="/{name}">All the {name} here</a>' for name in ("jobs", "queues", "workers"))
    sidebar = f"<div id=navigation><p>Modules<ul>{links}</ul></div>"
    page = prepare(f"<div id=main>{sidebar}<h1>Retries</h1><p>A job is tried again.</div>", URL)
    choose(page, Given(["Sure"] * len(Outline(page.body).texts)))
    assert page.body.text == "RetriesA job is tried again."


LEAD, REST = part("lead", "Sure", 6), part("rest", "Sure", 6)


def test_an_article_goes_on_after_a_change_of_wrapper():
    assert chosen(part("lead", "Sure", 4), part("rest", "Unsure", 8))[0].count("Unsure") == 8


def test_an_article_is_not_buried_in_its_comments():
    assert "comments" not in chosen(part("post", "Sure", 4), part("comments", "Sure", 12))[0]


def test_an_article_in_two_widths_comes_once():
    assert chosen(LEAD, LEAD)[0].count("Sure") == 6


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param([LEAD, part("box", "Never", 2), REST], id="a box"),
        pytest.param([LEAD, part("caption", "Never", 5, words=4), REST], id="short captions"),
        pytest.param([part("summary", "Never", 1, words=20), LEAD, REST], id="a summary under the headline"),
        pytest.param([LEAD, ("rest", REST[1] + part("end", "Never", 1)[1])], id="the last paragraph"),
    ],
)
def test_text_dropped_within_the_content_is_counted(parts):
    text, [note] = chosen(*parts)
    assert "Never" not in text
    assert "words within the content; whole=true" in note


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param([part("byline", "Never", 5, words=4), LEAD, REST], id="a byline"),
        pytest.param([LEAD, part("advert", "Never", 1), REST], id="an advert"),
        pytest.param([LEAD, REST, part("teaser", "Never", 2)], id="teasers after it"),
    ],
)
def test_what_is_no_part_of_the_content_draws_no_note(parts):
    text, notes = chosen(*parts)
    assert ("Never" in text, notes) == (False, [])


def test_buttons_are_counted_and_whole_gets_them():
    steps = "".join(
        f"<p>Step {number} moves the job on to the next of its queues.</p><div><button>Run step {number}</button></div>"
        for number in range(5)
    )
    html = f"<title>Steps</title><main><h1>Steps</h1>{steps}<p>Then it is done.</p></main>"
    page = extract(html, URL)
    assert "Run step" not in page.markdown
    assert page.notes == ["Left out: about 20 words within the content; whole=true gets everything."]
    assert extract(html, URL, whole=True).markdown.count("Run step") == 5


class Scored(Given):
    def __init__(self, scores):
        self.scores = np.array(scores)


def scored(html, *scores):
    """The text and notes of a long article that ends in `html`, whose blocks have these scores."""
    page = prepare(f"<h1>Title</h1><p>{'<p>'.join(part('lead', 'Sure', 8)[1])}</p>{html}", URL)
    left_out = choose(page, Scored([0.99] * 9 + list(scores)))
    return page.body.text, left_out.notes()


LINKS = "".join(f'<li><a href="/{name}">How to set up {name}</a>' for name in ("jobs", "queues", "workers", "logs"))


def test_a_label_keeps_its_likely_list_of_links():
    assert "set up queues" in scored(f"<p><b>Setting up</b></p><ul>{LINKS}</ul>", 0.9, 0.3)[0]
    assert "set up queues" not in scored(f"<p><b>Setting up</b></p><ul>{LINKS}</ul>", 0.9, 0.01)[0]


def test_likely_links_raise_the_count_but_bring_no_note():
    caption, last = part("caption", "Other", 1, 20)[1][0], part("last", "Sure", 1)[1][0]
    assert scored(f"<p>{last}</p><ul>{LINKS}</ul>", 0.99, 0.2)[1] == []
    without, with_links = (
        scored(f"<div class=caption>{caption}</div><p>{last}</p><ul>{LINKS}</ul>", 0.001, 0.99, score)[1][0]
        for score in (0.001, 0.2)
    )
    assert ("about 20 words" in without, "about 40 words" in with_links) == (True, True)
