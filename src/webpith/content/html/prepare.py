"""Bring a page to the form from which its content is chosen: all that a reader can see, in plain markup."""

from dataclasses import dataclass
from typing import cast

from turbohtml import Element

from webpith.document import Wall

from . import walls
from .buttons import remove_commands, remove_controls
from .callouts import mark_callouts
from .code import make_pre_elements, normalise_code
from .deferred import place_deferred_content, resolve_noscript
from .embedded import remove_non_text
from .footnotes import Footnote, bracket_sidenotes, find_footnotes, restore_footnotes
from .headings import clean_headings, remove_stray_marks
from .hidden import HiddenText
from .left_out import LeftOut
from .looks import LookReader
from .maths import normalise_maths, replace_tex_scripts
from .menus import shorten_menus
from .metadata import Metadata
from .parse import parse
from .raised import mark_raised
from .redirects import script_redirect
from .revealing import Revealing
from .roles import adopt_roles
from .struck import mark_struck
from .tabs import Tab, find_tabs, label_panels
from .tree import Classes, by_tag, prose_length

_REDIRECT_NOTICE = 200
"""Characters of prose from which a page is more than the notice of a redirect."""


@dataclass(slots=True)
class Prepared:
    body: Element
    title: str
    author: str
    date: str
    metadata: Metadata
    hrefs: list[str]
    """Of every link, those in menus that are hidden for now included."""
    notes: list[str]
    wall: Wall | None
    refresh: str
    texts: list[str]
    """The body's text before any choice, in pieces. `choose` fills it, as it reads them anyway."""
    hidden: HiddenText
    tabs: list[list[Tab]]
    footnotes: list[Footnote]
    left_out: LeftOut | None = None
    """None until the main content is chosen, and where everything is wanted."""

    def finish(self) -> None:
        """Once the content is chosen, give it the labels, notes and boxes that it is rendered with."""
        restore_footnotes(self.body, self.footnotes)
        self.notes += label_panels(self.tabs)
        remove_controls(self.body)
        if self.left_out is not None:
            self.left_out.words_within += remove_commands(self.body)
            self.notes[:0] = self.left_out.notes()
        remove_stray_marks(self.body)
        self.notes += self.hidden.finish()
        mark_callouts(self.body)


def prepare(html: str | bytes, url: str = "", charset: str | None = None, *, will_choose: bool = True) -> Prepared:
    """`will_choose` says that only the main content is wanted, which allows a short cut."""
    notes: list[str] = []
    tree = parse(html, charset, notes)
    found = by_tag(tree, ("script", "style", "template", "meta", "base", "title", "link"))
    scripts, sheets, templates = found["script"], found["style"], found["template"]
    body = tree.find("body") or _frames_as_links(tree.select("frame[src]"))
    metadata = Metadata(tree, found, url)
    if templates:
        place_deferred_content(body, scripts)
    replace_tex_scripts(scripts)
    remove_non_text(body)
    noscript = resolve_noscript(body)
    prose = prose_length(body, walls.LITTLE)
    if prose < walls.LITTLE and (scripts or templates):
        from .payloads import recover

        if recovery_notes := recover(body, scripts, templates, prose):
            notes += recovery_notes
            prose = walls.LITTLE
    evidence = walls.Evidence(body, url, metadata.head_title, scripts, noscript, prose)
    wall = walls.blocking_wall(evidence)
    hrefs = cast("list[str]", body.xpath(".//a/@href"))
    if will_choose and prose == walls.LITTLE:
        shorten_menus(body)
    classes = Classes(body)
    author, date = metadata.author(body, classes), metadata.date(body, classes)
    normalise_maths(body, classes)
    tabs = find_tabs(body, classes)
    # A link around code is a reference to an API, or to the `#` operator, and never a mark.
    fragment_links = body.select("a[href*='#']:not([href='#'], :has(code))")
    footnotes = find_footnotes(body, fragment_links)
    bracket_sidenotes(classes)
    mark_raised(body, classes)
    adopt_roles(body, classes)
    clean_headings(body, classes, fragment_links)
    revealing = Revealing(body)
    looks = LookReader(body, [sheet.text for sheet in sheets if _applies(sheet)], revealing).read(classes)
    hidden = HiddenText(body, revealing)
    hidden.remove(looks)
    make_pre_elements(body, classes, [element for element, look in looks.items() if look.is_preformatted])
    mark_struck(body, [element for element, look in looks.items() if look.is_struck])
    normalise_code(body, classes)
    if wall is None and prose < walls.LITTLE and walls.is_shell(evidence._replace(prose=prose_length(body, 200))):
        wall = "shell"
    refresh = metadata.refresh(is_nearly_empty=prose < 500)
    if not refresh and prose < _REDIRECT_NOTICE and wall in (None, "shell") and body.attr("data-look") is None:
        refresh = _follow_script(body, scripts, metadata, notes)
    return Prepared(
        body=body,
        title=metadata.title(body),
        author=author,
        date=date,
        metadata=metadata,
        hrefs=hrefs,
        notes=notes,
        wall=wall,
        refresh=refresh,
        texts=[] if will_choose else [body.text],
        hidden=hidden,
        tabs=tabs,
        footnotes=footnotes,
    )


def _follow_script(body: Element, scripts: list[Element], metadata: Metadata, notes: list[str]) -> str:
    """Name a redirect by script, and return its target if that is certain."""
    if (redirect := script_redirect(body, scripts)) is None:
        return ""
    written, is_certain = redirect
    target = metadata.web_address(written) if written else ""
    if target and target.partition("#")[0] == metadata.addresses.page:
        return ""
    notes.append(f"A script may send the page's reader to {target or 'another address'}; via=browser follows it.")
    return target if is_certain else ""


def _applies(sheet: Element) -> bool:
    return sheet.attr("media") in (None, "", "all", "screen")


def _frames_as_links(frames: list[Element]) -> Element:
    body = Element("body")
    for frame in frames[:100]:
        link = Element("a", {"href": frame.attr("src")})
        link.set_text(f"Frame: {frame.attr('title') or frame.attr('name') or frame.attr('src')}")
        body.append(Element("p", None, [link]))
    return body
