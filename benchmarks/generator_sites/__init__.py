"""Real sites, made by the generators and applications that developers meet: where each comes from and what it shows."""

import random
import re
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

from rig import serve_folder

from . import applications, built

PAGES_A_SITE = 15


@dataclass(frozen=True)
class Site:
    name: str
    source: Callable | str
    """A function of `built` or `applications`, or a Debian package of documentation that the generator wrote."""
    pages: str | list[str]
    """A glob among the site's files, or paths."""
    content: str
    """Selects the content area."""
    menus: str = "nav"
    """Selects the navigation and controls within it."""
    code: str = "pre"
    folded: str = "pre details"
    """Selects the parts of code that a click unfolds."""
    needs_browser: bool = False
    is_set_aside: bool = False
    """No rule was written or changed after a look at its pages."""

    @contextmanager
    def urls(self, folder):
        """Build the site in `folder` if it is not there yet, and serve it."""
        folder.mkdir(parents=True, exist_ok=True)
        files = folder / "site"
        if getattr(self.source, "__module__", "") == applications.__name__:
            server = self.source(folder)
        else:
            if not files.exists():
                self.source(folder) if callable(self.source) else built.unpack_debian(folder, self.source, "site")
            server = serve_folder(files)
        with server as address:
            yield [f"{address}/{path}" for path in self._paths(files)]

    def _paths(self, files):
        if isinstance(self.pages, list):
            return self.pages
        found = [path for path in sorted(files.glob(self.pages)) if path.is_file() and path.stat().st_size < 600_000]
        found = [path for path in found if path.name != "404.html" and b'"refresh"' not in path.read_bytes().lower()]
        chosen = random.Random(1).sample(found, min(PAGES_A_SITE, len(found)))
        return [re.sub(r"(^|/)index\.html$", r"\1", path.relative_to(files).as_posix()) for path in chosen]


_ALL, _DOC = "**/*.html", "usr/share/doc"
_GITEA_PAGES = "issues/1 pulls/2 pulls/2/files src/branch/main/wait.py src/branch/main/guide.md releases"
_WORDPRESS_PAGES = ["?p=101", "?p=102", "?p=103", "?cat=2"]
_DOKUWIKI_PAGES = "retries wiki:syntax wiki:dokuwiki wiki:welcome"
_GO_PACKAGES = "bufio container/list context errors flag io/fs path sort sync text/tabwriter"

SITES = [
    Site("docusaurus", built.docusaurus, _ALL, ".theme-doc-markdown", ".hash-link, button"),
    Site("starlight", built.starlight, _ALL, ".sl-markdown-content", ".sl-anchor-link, .sr-only", "pre:not(:has(del))"),
    Site("nextra", built.nextra, "[!_4]*/index.html", "main", ".subheading-anchor, .x\\:sr-only"),
    Site("docsify", built.docsify, ["#/", "#/guide", "#/architecture", "#/browser"], "#main", needs_browser=True),
    Site("hugo", built.hugo, _ALL, "#page", ".lntd:first-child, td:first-child:has(pre)"),
    Site("typedoc", built.typedoc, _ALL, ".col-content", ".tsd-breadcrumb, button"),
    Site("swagger_ui", built.swagger_ui, [""], ".swagger-ui", needs_browser=True),
    Site("redoc", built.redoc, [""], ".api-content", "button:not(:has(*))", needs_browser=True),
    Site("gitea", applications.gitea, [f"dev/queue/{page}" for page in _GITEA_PAGES.split()],
         ".comment-list, .file-view, #diff-file-boxes, #release-list",
         ".comment-header-right, .button, .dropdown, .warning.message",
         "pre, .code-view table, .code-diff table"),
    Site("wordpress-classic", applications.wordpress_classic, _WORDPRESS_PAGES, "main",
         "nav, #respond, .reply, .entry-footer, .screen-reader-text"),
    Site("wordpress-blocks", applications.wordpress_blocks, _WORDPRESS_PAGES, ".wp-site-blocks",
         ".wp-block-template-part, #respond, .wp-block-comment-reply-link"),
    Site("javadoc", "libcommons-io-java-doc", f"{_DOC}/*/api/org/apache/commons/io/*.html", "main", ".table-tabs"),
    Site("doxygen", "libeigen3-doc", f"{_DOC}/libeigen3-dev/html/[cgT]*[!s].html", "div.contents",
         ".toc, .permalink, .lineno", "div.fragment, pre"),
    Site("texinfo", "sbcl-doc", f"{_DOC}/sbcl/sbcl-internals/*.html", "body",
         ".header, .nav-panel, .menu, .section-toc"),
    Site("gtk-doc", "libglib2.0-doc", "usr/share/gtk-doc/html/glib/glib-*.html", ".refentry", ".listing_lines"),
    Site("node", "nodejs-doc", f"{_DOC}/nodejs/api/[b-z]*.html", "#apicontent", ".mark, .srclink, button",
         "pre > code"),
    Site("mdbook", "rust-doc", f"{_DOC}/rust-doc/html/reference/*.html", "main", ".buttons"),
    Site("rustdoc", "rust-doc", f"{_DOC}/rust-doc/html/std/io/*.html", "#main-content",
         ".out-of-band, .srclink, .hideme"),
    Site("godoc", applications.godoc, [f"pkg/{name}/" for name in _GO_PACKAGES.split()], "#page .container",
         "#footer, #short-nav, .permalink"),
    Site("haddock", "libghc-aeson-doc", f"{_DOC}/*/html/Data*.html", "#content",
         "#table-of-contents, #synopsis, .link, .selflink"),
    Site("yard", "yard-doc", f"{_DOC}/**/YARD/**/*.html", "#content", ".summary_toggle, .showSource, #toc"),
    Site("gi-docgen", "libgtk-4-doc", f"{_DOC}/libgtk-4-doc/gtk4/[cm]*.html", "#main", ".srclink, button"),
    Site("javadoc-17", "openjdk-17-doc", f"{_DOC}/*/api/java.base/java/util/*.html", "main", ".table-tabs"),
    Site("pydoctor", "twisted-doc", f"{_DOC}/**/api/twisted.internet.*.html", "#main",
         ".sourceLink, .headerLink, #current-docs-container, #showPrivate"),
    Site("nimdoc", "nim-doc", f"{_DOC}/**/html/[a-s]*.html", "#content", ".link-seesrc, .pragmadots",
         folded=".pragmawrap"),
    Site("pdoc", built.pdoc, "*/**/*.html", "main", ".view-source-button, .headerlink, .linenos"),
    Site("jsdoc", built.jsdoc, "*.html", "#main"),
    Site("rspress", built.rspress, _ALL, ".rspress-doc", ".rp-header-anchor, button"),
    Site("scribble", "racket-doc", f"{_DOC}/racket/guide/*.html", ".main", ".navsettop, .navsetbottom, .versionbox",
         "table.RktBlk:not(table *)"),
    Site("ldoc", "lua-penlight-dev", f"{_DOC}/*/docs/[lm]*/*.html", "#content"),
    Site("dokuwiki", applications.dokuwiki, [f"doku.php?id={page}" for page in _DOKUWIKI_PAGES.split()], "div.page",
         "#dw__toc, .secedit"),
    Site("hevea", "camlidl-doc", f"{_DOC}/camlidl/html/*.html", "body"),
    Site("swi-prolog", "swi-prolog-doc", "usr/share/swi-prolog/doc/Manual/*.html", "body", ".navigate"),
    Site("fpdoc", "fp-docs-3.2.2", f"{_DOC}/fp-docs/*/rtl/sysutils/*.html", "body", "table.bar",
         "pre, table:has(.code):not(:has(td + td))"),
    Site("httpd", "apache2-doc", f"{_DOC}/*/manual/en/mod/mod_*.html", "#page-content",
         "#quickview, .toplang, .top, .permalink", "pre, .example code:has(br)"),
    Site("doctools", "tcllib", f"{_DOC}/tcllib/html/*.html", ".doctools", "#toc"),
    Site("grohtml", "groff", f"{_DOC}/groff-base/html/pic-*.html", "body", "body > a[href]"),
    Site("vala", "vala-0.56-doc", "usr/share/devhelp/books/*/*.html", "body", ".c-navbar", "pre, .c-rules"),
    Site("linuxdoc", "linuxdoc-tools", f"{_DOC}/*/html/guide-*.html", "body"),
    Site("dsssl", "libsdl1.2-dev", f"{_DOC}/*/docs/html/*.html", "body", ".NAVHEADER, .NAVFOOTER, .TOC"),
    Site("mediawiki", applications.mediawiki, [f"index.php?title={title}" for title in ("Retries", "Main_Page")],
         ".mw-parser-output", ".mw-editsection, #toc", is_set_aside=True),
    Site("vitepress", built.vitepress, _ALL, ".vp-doc",
         ".header-anchor, .lang, .line-numbers-wrapper", is_set_aside=True),
    Site("mkdocs_material", built.mkdocs_material, _ALL, "article", ".linenos", is_set_aside=True),
    Site("erlang", "erlang-doc", "usr/**/stdlib-*/doc/html/*.html", "#content", ".footer", is_set_aside=True),
    Site("quickbook", "libboost1.74-doc", f"{_DOC}/**/html/*/*.html",
         "body > div.section, body > div.refentry", ".toc", is_set_aside=True),
    Site("rdoc", "ruby-rubymail-doc", f"{_DOC}/**/*.html", "main", is_set_aside=True),
    Site("qdoc", "qtsvg5-doc-html", "usr/share/qt5/doc/qtsvg/*.html", ".mainContent", ".sidebar", is_set_aside=True),
    Site("sqlite", "sqlite3-doc", f"{_DOC}/sqlite3/*.html", "body", ".nosearch", is_set_aside=True),
    Site("codedoc", "cups-server-common", "usr/share/cups/doc-root/help/*.html", "div.body", is_set_aside=True),
    Site("pike", "pike8.0-doc", f"{_DOC}/*/html/reference/ex/predef_3A_3A/*.html", ".contentbox", is_set_aside=True),
    Site("ikiwiki", "ikiwiki", f"{_DOC}/ikiwiki/html/plugins/*.html", "#content", ".toc", is_set_aside=True),
    Site("doctext", "mpich-doc", f"{_DOC}/mpich-doc/html/www3/*.html", "body", is_set_aside=True),
    Site("asciidoctor", "ntpsec-doc", f"{_DOC}/ntpsec-doc/html/*.html", "#content", "#toc", is_set_aside=True),
    Site("swig", "swig4.0-doc", f"{_DOC}/swig4.0-doc/Manual/*.html", "body", ".sectiontoc", is_set_aside=True),
    Site("yodl", "yodl-doc", f"{_DOC}/yodl-doc/yodl0*.html", "body", is_set_aside=True),
]  # fmt: skip
