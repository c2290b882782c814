"""A manual's bars of "Previous", "Top" and "Next", in the structure that each generator writes."""

import pytest

from webpith.content.html import extract

TEXT = "<p>A job that fails is tried again after a pause, which doubles each time until it reaches its limit.</p>"
CELL = '<td valign="middle" align="left">[<a href="{}.html"> {} </a>]</td>\n'
CELLS = "".join(CELL.format(*cell) for cell in enumerate(["&lt;&lt;", "&lt;", "Up", "&gt;", "Top", "Contents", "?"]))
BARS = {
    "Texinfo 6.8": f'<table class="header"><tr>{CELLS}<td> &nbsp; </td></tr></table>',
    "HeVeA 1.06": '<A HREF="1.html"><IMG SRC="previous_motif.gif" ALT="Previous"></A>\n'
    '<A HREF="index.html"><IMG SRC="contents_motif.gif" ALT="Contents"></A>\n',
    "groff 1.22": '[ <a href="1.html">prev</a> | <a href="3.html">next</a> | <a href="index.html">top</a> ]',
}


def markdown(between):
    html = f"<title>Retries</title><h1>Retries</h1>{TEXT}{between}<h2>Limits</h2>{TEXT.replace('job', 'task')}"
    return extract(html, "https://site.example/2.html").markdown


@pytest.mark.parametrize("generator", BARS)
def test_a_bar_is_removed(generator):
    assert markdown(BARS[generator]) == markdown("")


@pytest.mark.parametrize(
    "links",
    [
        '<p><a href="top.html">top</a>, <a href="next.html">next</a></p>',
        '<p><a href="top.html"><code>top</code></a> <a href="next.html"><code>next</code></a></p>',
        '<p>Call <a href="top.html">top</a> before <a href="next.html">next</a></p>',
    ],
)
def test_links_to_methods_of_such_names_stay(links):
    assert "top.html" in markdown(links)
