"""What a reader would understand from the page comes through, or a note says that it is missing."""

import pytest

from webpith.content.html import extract

URL = "https://site.example/docs/page"
PROSE = "<p>A job that fails is tried again after a pause, and the pause doubles each time up to the limit.</p>"
CODE = "def wait(n):\n    return 2 ** n"
SPACED = CODE.replace("    ", "&nbsp;" * 4)


def read(middle, head=""):
    return extract(f"<title>Retries</title>{head}<main><h1>Retries</h1>{PROSE}{middle}{PROSE}</main>", URL)


def rows(template):
    return "".join(template.format(number, row) for number, row in enumerate(CODE.split("\n"), 1))


@pytest.mark.parametrize(
    "html",
    [
        f'<div class="code">{CODE}</div>',
        f'<div style="white-space: pre-wrap">{CODE}</div>',
        f'<div class="whitespace-pre font-mono">{CODE}</div>',
        f'<style>.sample {{ white-space: pre }}</style><div class="sample">{CODE}</div>',
        '<p style="font-family: Courier New">{}</p>'.format(SPACED.replace("\n", "<br>")),
        f'<div class="snippet">{rows("<div>{1}</div>")}</div>',
        f"<table>{rows('<tr><td>{0}<td class=code>{1}')}</table>",
        f"<table>{rows('<tr><td class=line-number>{0}<td><pre>{1}</pre>')}</table>",
        f'<textarea readonly rows="2">{CODE}</textarea>',
        '<p style="font: 9pt Monaco">{}</p>'.format(SPACED.replace("\n", "<br>")),
    ],
)
def test_code_outside_pre(html):
    assert f"```\n{CODE}\n```" in read(html).markdown


@pytest.mark.parametrize("box", ['class="highlight"', 'class="promo-code"', 'style="white-space: pre-wrap"'])
def test_prose_in_a_box_that_might_hold_code(box):
    assert "```" not in read(f"<div {box}>Order before noon\nand it ships the same day.</div>").markdown


@pytest.mark.parametrize(
    "html",
    [
        '<pre>a\n<span class="line diff remove">b</span>\n<span class="line diff add">c</span></pre>',
        "<pre>a\n<del>b</del>\n<ins>c</ins></pre>",
        '<pre> a\n<span class="token deleted">-b</span>\n<span class="token inserted">+c</span></pre>',
        "<table><tr><td class=blob-num>1<td class=code>a<td class=blob-num>1<td class=code>a"
        "<tr><td class=blob-num>2<td class=code>b<td class=blob-num>2<td class=code>c</table>",
    ],
)
def test_changed_lines(html):
    assert "\n a\n-b\n+c\n```" in read(html).markdown


def test_a_token_named_like_a_change_is_none():
    assert "\nx = add(1)\ny\n" in read('<pre>x = <span class="fn add">add</span>(1)\ny</pre>').markdown


def test_line_anchors_land_on_their_lines():
    page = read(f"<table>{rows('<tr><td class=lines-num><span id=L{0}></span><td><code>{1}</code>')}</table>")
    starts = {anchor.id: anchor.start for anchor in page.document.anchors}
    assert page.markdown[starts["L2"] :].startswith("    return")


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ('<i class="bi bi-x-circle-fill"></i>', "✗"),
        ('<svg class="lucide lucide-check mx-auto"><path/></svg>', "✓"),
        ('<svg><use href="/icons.svg#icon-cross"/></svg>', "✗"),
        ("<svg><title>Included</title></svg>", "Included"),
        ('<span class="icon-tick"></span>', "✓"),
        ('<svg class="h-5 text-red-500"><path/></svg>', "[red icon]"),
        ("<svg><path/></svg>", "[icon]"),
        ('<input type="checkbox" checked>', "[x]"),
        ('<a href="/export"><img src="/icon_tick-16x16.png"></a>', "[✓](https://site.example/export)"),
        ('<img src="css/check.png" alt="X" title="yes">', "✓"),
        ('<img src="/check.png" alt="From 2.0">', "From 2.0"),
        ('<img src="/check-engine.png">', "![](https://site.example/check-engine.png)"),
        ('<i class="fa fa-check not-italic"></i>', "✓"),
        ('<a href="/export" title="Included"><img src="/17.png" width="16"></a>', "Included"),
        ('<a href="/export#free"><img src="/17.png" width="16"></a>', "[icon]"),
    ],
)
def test_icon_in_a_cell(cell, shown):
    assert f"| Export | {shown} |" in read(f"<table><tr><th>Feature<th>Free<tr><td>Export<td>{cell}</table>").markdown


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ("<p>So 101<sub>2</sub> is log<sub>2</sub>32, in H<sub>2</sub>O.</p>", "101_2 is log₂32, in H₂O."),
        ("<p>Add <sup>1</sup>&frasl;<sub>2</sub> of FF<sub>16</sub> m<sup>2</sup>.</p>", "¹⁄₂ of FF₁₆ m²."),
        ('<p>10<span style="vertical-align: super">6</span> or 11<span class=subscript>2</span></p>', "10^6 or 11_2"),
        ("<p>Below <code>2<sup>31</sup></code>.</p>", "`2^31`"),
        ("<pre>top = 2<sup>n-1</sup>\nx<sub>1</sub></pre>", "top = 2^(n-1)\nx1"),
        (
            '<p>So <span style="display:inline-block"><span style="display:block;border-bottom:1px solid">p</span>'
            '<span style="display:block">g</span></span> holds.</p>',
            "p/g holds",
        ),
        ('<pre><span data-diff="-">a: 1</span>\n<span data-diff="+">a: 2</span></pre>', "-a: 1\n+a: 2"),
        ('<ol style="font-family:monospace"><li>def f(x):<li>&nbsp; go()</ol>', "```\ndef f(x):\n  go()\n```"),
        ("<button class=accordion>Refunds</button><div class=panel style=display:none>Never.</div>", "Refunds"),
        ("<form><label>Card</label><input><span>declined</span><input type=submit value=Pay>", "Card declined [Pay]"),
        ("<div><span class=return-type>bool</span><span class=name>drop</span>()</div>", "bool drop()"),
        ('<h2>Function wait<button title="Copy item path"><img src=c.svg alt=Copy></button></h2>', "wait\n"),
        ('<p>It is <span class="frac"><span>a + 1</span><span>b</span></span> at most.</p>', "(a + 1)/b"),
        ("<math><menclose notation=updiagonalstrike><mi>x</mi></menclose></math>", r"\cancel{x}"),
        ("<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>", "{}_{6}^{14}C"),
        ("<math><mi mathvariant=double-struck>R</mi></math>", r"\mathbb{R}"),
        ("<math><mfenced separators=;><mi>a</mi><mi>b</mi></mfenced></math>", "(a; b)"),
        ('<math><semantics><mi>x</mi><annotation encoding="text/plain">unknown</annotation></semantics></math>', "$x$"),
        (
            '<div class="post katex"><p>It doubles.</p><p>So <math><mi>x</mi></math>.</p></div>',
            "It doubles.\n\nSo $x$.",
        ),
        ('<div class="informations hideme"><p>Open on Mondays.</p></div>', "Open on Mondays."),
        ("<h2><span class=badge>1</span> Install</h2>", "## 1 Install"),
        ('<p><a href="#zoom"><img src="/pauses.png" alt="Chart"></a></p>', "![Chart](https://site.example/pauses.png)"),
        ('<pre style="text-decoration: line-through">old()\nolder()</pre>', "-old()\n-older()"),
        ('<pre><div>run</div><div class="line del">  --old</div></pre>', " run\n-  --old"),
        ('<pre>a(<span class="tooltip">b<span class="tooltiptext">int</span></span>)</pre>', "\na(b)\n"),
        ('<pre class="dark:bg-black">ls</pre><p>Again:</p><pre class="dark:bg-black">ls</pre>', "Again:\n\n```\nls"),
        ('<pre lang="env">A=1</pre><pre lang="en-US" class="language-c">a</pre>', "```env\nA=1\n```\n\n```c\n"),
        ("<div><div><button>Copy</button><button>Run</button></div><pre>a</pre><pre>b</pre></div>", "a\n```\n\n```\nb"),
        ("<table><caption>a.py</caption><tr><td class=line-number>1<td class=code>a()</table>", "a.py\n\n```\na()"),
        ('<p>So<sup><a href="#n1">1</a></sup></p><table><tr id=n1><td>1<td>One.<tr><td>See all.</table>', "[^1]: One."),
        ('<p>So<sup><a href="#n1">1</a></sup></p><ol><li id=n1>See rule <a href="/rules#r">1</a>.</ol>', "rule [1]("),
        ("<p>Any <span>typing</span><span>.</span><span>Any</span> will do.</p>", "typing.Any"),
        ("<svg><text>Client</text><text>Queue</text></svg>", "[Drawing: Client; Queue]"),
        ("<svg><circle/><text>42% done</text></svg>", "[Drawing: 42% done]"),
        ('<iframe srcdoc="<style>p {}</style><p>A live demo</p>"></iframe>', "[Embedded page: 3 words; format=raw"),
        ("<p>Zone <select><option>North<option>South</select></p>", "Zone [North]"),
        ("<p>Host <input placeholder=db.example></p>", "Host [Placeholder: db.example]"),
        ('<script src="https://gist.github.com/dev/1a2b.js"></script>', "(https://gist.github.com/dev/1a2b)"),
        ('<iframe src="/demo/" title="Demo"></iframe>', "[Demo](https://site.example/demo/)"),
        ("<div><button><span>post</span><span>/v1/jobs</span></button></div>", "post /v1/jobs"),
        ("<button aria-expanded=false aria-controls=a>Why?</button><div id=a hidden><p>Load.</p></div>", "Why?"),
        (
            "<form><label>Email <input value=a@b.example></label><p role=alert>Taken</p></form>",
            "[a@b.example]\n\nTaken",
        ),
        (
            '<div class="summary-table"><div class="table-header">Type</div><div class="table-header">Method</div>'
            '<div class="col-first"><code>void</code></div><div class="col-second"><code>drop()</code></div></div>',
            "| `void` | `drop()` |",
        ),
        (
            "<table><tr><td colspan=2><h2>Members</h2><tr><td>bool&nbsp;<td>drop (int job)</table>",
            "bool drop (int job)",
        ),
    ],
)
def test_what_is_seen_is_kept(html, shown):
    page = read(html)
    assert shown in page.markdown
    assert page.notes == []


def test_plain_text_keeps_a_power_apart_from_its_base():
    assert "10^6 of H2O" in read("<p>It holds 10<sup>6</sup> of H<sub>2</sub>O.</p>").text


def test_a_password_is_not_shown():
    assert "hunter2" not in read("<form><label>Key <input type=password value=hunter2></label></form>").markdown


def test_lazy_tabs_are_named():
    strip = "<ul role=tablist><li role=tab aria-selected=false>Windows<li role=tab aria-selected=true>Linux</ul>"
    page = read(f"<div>{strip}<div><div role=tabpanel>Use the archive.</div></div></div>")
    assert "**Linux**\n\nUse the archive." in page.markdown
    assert ["clicked: Windows." in note for note in page.notes] == [True]


def test_a_panel_that_holds_only_a_comment_is_lazy():
    strip = "<div role=tablist><b role=tab aria-controls=a>Linux</b><b role=tab aria-controls=b>Windows</b></div>"
    page = read(f"<div>{strip}<div id=a>Use the archive.</div><div id=b><!----></div></div>")
    assert ["clicked: Windows." in note for note in page.notes] == [True]


def test_tabs_that_filter_a_table_are_not_lazy():
    tab = "<button role=tab aria-selected={} aria-controls=all>{}</button>"
    strip = f"<div role=tablist>{tab.format('true', 'All')}{tab.format('false', 'Static')}</div>"
    assert read(f"<div>{strip}<div id=all role=tabpanel><div class=summary-table>drop</div></div></div>").notes == []


@pytest.mark.parametrize(
    ("script", "is_followed"),
    [
        ('location.href = "/new"', True),
        ("window.location.replace('/new' + window.location.hash);", True),
        ("setTimeout(function () { window.location = '/new' }, 2000)", True),
        ("if (isMobile) location.href = '/new'", False),
        ("location.href = base + '/new'", False),
    ],
)
def test_redirect_by_script(script, is_followed):
    page = extract(f"<p>Redirecting…</p><script>{script}</script>", URL)
    assert page.document.refresh == ("https://site.example/new" if is_followed else "")
    assert "via=browser" in page.notes[0]


def test_a_page_with_content_is_read_whatever_its_script_does():
    page = read(PROSE * 2, "<script>location.href = '/new'</script>")
    assert (page.document.refresh, page.notes) == ("", [])


def test_a_long_table_is_whole():
    page = extract("<table><tr><th>A<th>B" + "".join(f"<tr><td>row{n}<td>x" for n in range(2500)), URL)
    assert page.markdown.count("| row") == 2500
