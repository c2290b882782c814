"""A question gives short excerpts, each under the symbol or section that it belongs to."""

import pytest
from registries import install_npm, install_python, text_of

FILLER = "\n\n".join(
    f"Option number {number} tunes how the buffer is sized and aligned in memory." for number in range(40)
)
CODE = {
    "relay/__init__.py": f'''
def connect(url):
    """Open a link.

{FILLER}

Pass ``verify=False`` to accept a self-signed certificate.
    """

def drain():
    """Block until the outbox is empty."""
''',
    "relay/v1/__init__.py": 'def trust():\n    """Accept a self-signed certificate."""',
}


@pytest.fixture(autouse=True)
def installed():
    install_python("relay", "2.0", CODE)


async def test_a_detail_comes_under_its_symbols_signature_and_before_an_earlier_api(web):
    first = (await web.docs("relay", query="accept a self-signed certificate with verify")).results[0]
    assert first.text.startswith("```python\ndef connect(url)\n```\n\nOpen a link.\n\n[…]\n\n")
    assert "verify=False" in first.text and "number 20" not in first.text
    assert "relay.v1.trust (earlier API)" in text_of(await web.docs("relay", query="trust"))


async def test_a_cut_at_a_gap_is_marked_once(web):
    summary = "Open a link to the relay, and keep it open until the last message has been sent."
    detail = "Pass ``verify=False`` to accept a self-signed certificate, as a relay on a test network has."
    install_python(
        "link", "1.0", {"link/__init__.py": f'def connect(url):\n    """{summary}\n\n{FILLER}\n\n{detail}"""'}
    )
    (cut,) = (await web.docs("link", query="accept a self-signed certificate with verify", max_chars=240)).results
    assert cut.text.endswith(f"{summary}\n\n[…]")


async def test_other_phrasings_find_what_the_question_does_not(web):
    question = "frobnicate the zorble"
    assert not (await web.docs("relay", query=question)).results
    assert (await web.docs("relay", query=question, also=["outbox is empty"])).results[0].heading == "relay.drain"


@pytest.mark.parametrize("max_chars", [200, 450, 1000, 2500])
async def test_the_budget_holds(web, max_chars):
    docs = await web.docs("relay", query="how is the buffer sized", max_chars=max_chars)
    labels = sum(len(each.heading) + len(each.source) for each in (*docs.results, *docs.pointers))
    assert docs.results and labels + sum(len(passage.text) for passage in docs.results) <= max_chars


async def test_a_readmes_copy_of_a_comment_is_given_once_under_plain_headings(web):
    comment = "Milliseconds to wait for the child to end before it is killed."
    declared = f"export default class Runner {{\n\t/**\n\t{comment}\n\n\t@default 5000\n\t*/\n\tgrace: number\n}}"
    readme = (
        f"# relay [![Build](https://e.com/b.svg)](https://e.com/b)\n\n## grace\n\n{comment}\n\n## Boats\n\nThey float."
    )
    install_npm("relay-js", "1.0.0", {"index.d.ts": declared, "readme.md": readme})
    assert text_of(await web.docs("relay-js", query="wait before the child is killed")).count(comment) == 1
    assert (await web.docs("relay-js", query="do boats float")).results[0].heading == "relay > Boats"
    first = (await web.docs("relay-js", query="Runner.grace")).results[0]
    assert first.heading == "Runner.grace" and first.text.endswith(f"{comment}\n\n@default 5000")


async def test_a_readmes_first_section_is_no_title_and_its_table_loses_its_padding(web):
    table = f"| Event | Meaning{' ' * 90} |\n| :---- | :{'-' * 96} |\n| end   | The link is closed.{' ' * 78} |"
    install_npm("relay-js", "1.0.0", {"readme.md": f"# Features\n\nIt is fast.\n\n# Events\n\n{table}"})
    first = (await web.docs("relay-js", query="event when the link is closed")).results[0]
    assert first.heading == "Events"
    assert first.text == "| Event | Meaning |\n| :--- | :--- |\n| end | The link is closed. |"


GUIDE = f"""Backups
=======

.. _rotation:

Rotating archives
-----------------

Old archives are rotated so that the disk does not fill. {"Each one is kept for as long as the policy says. " * 6}

.. code-block:: python

    def policy(day):
        {"keep = day.is_monday()  # the start of a week; " * 4}

        {"keep |= day.is_first()  # the start of a month; " * 4}

        return keep
"""


async def test_a_guides_passage_comes_with_its_whole_example_and_its_heading_once(web):
    install_python("relay", "2.0", CODE | {"relay/docs/backups.rst": GUIDE})
    first = (await web.docs("relay", query="rotate old archives")).results[0]
    assert first.heading == "Backups > Rotating archives"
    assert first.text.startswith("Old archives") and first.text.endswith(GUIDE[GUIDE.index(".. code") :].rstrip())


async def test_private_names_are_no_pointers(web):
    functions = "\n".join(f'def flush_{number}():\n    """Flush the outbox {number}."""' for number in range(50))
    hidden = 'def flush():\n    """Empty the outbox."""\ndef purge():\n    """Flush an outbox for good."""'
    install_python("relay", "2.0", {"relay/__init__.py": functions, "relay/_pool.py": hidden})
    docs = await web.docs("relay", query="flush the outbox")
    assert docs.pointers and not any("_pool" in pointer.heading for pointer in docs.pointers)
