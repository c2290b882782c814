"""What a body really is. Servers leave Content-Type out or get it wrong, so the bytes have a say."""

import codecs
import re
from contextlib import suppress
from urllib.parse import urlsplit

from webpith.content.markdown.code import without_code
from webpith.content.patterns import pattern
from webpith.document import Structure

HTML = "text/html"
MARKDOWN = "text/markdown"
RST = "text/x-rst"
TEXT = "text/plain"
FEED = "application/rss+xml"
NOTEBOOK = "application/x-ipynb+json"
PDF = "application/pdf"
OFFICE = "application/x-office-document"
BINARY = "application/octet-stream"
PACKED = ("application/zip", "application/x-tar", "application/gzip", "application/x-bzip2", "application/x-xz")

_SIGNATURES = [
    (pattern(signature, re.S), media_type)
    for signature, media_type in (
        (rb"(?:\xef\xbb\xbf)?\s*%PDF-\d", PDF),
        (rb"\x89PNG\r\n", "image/png"),
        (rb"\xff\xd8\xff", "image/jpeg"),
        (rb"GIF8[79]a", "image/gif"),
        (rb"RIFF....WEBP", "image/webp"),
        (rb"\x1f\x8b\x08", "application/gzip"),
        (rb"BZh[1-9]1AY&SY", "application/x-bzip2"),
        (rb"\xfd7zXZ\x00", "application/x-xz"),
        (rb".{257}ustar(?:\x0000|  \x00)", "application/x-tar"),
    )
]
_CONTAINER = pattern(rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf1")
_CONTROL_BYTES = bytes([*range(7), *range(14, 26), *range(28, 32)])
_PROLOGUE = r"(?:\s|<\?[^>]*>|<!--.*?-->)*+"
_HTML_PAGE = pattern(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_HTML_FRAGMENT = pattern(
    _PROLOGUE + r"<(?:title|meta|link|script|div|p|h[1-6]|table|main|article|ul)[\s>]", re.I | re.S
)
_FEED = pattern(
    _PROLOGUE + rf"(?:<!DOCTYPE[^>\[]*(?:\[[^\]]*\]\s*)?>{_PROLOGUE})?<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]", re.S
)
_JSON_START = pattern(r'\s*(?:\{\s*["}]|\[\s*[\[{"\d\]])')
_ANY_TAG = pattern(r"<[a-zA-Z!/][^<>]*>")
_MARKUP = pattern(r"</[a-z]|<(?:br|hr|p|li|img|a|div|meta|html|body|!doctype)[\s/>]|&#?\w{2,8};", re.I)
_MARKDOWN_NAME = pattern(r"\.(?:md|mdx|markdown)$|/llms(?:-\w+)?\.txt$", re.I)
# Code hosts serve templates and HTML source as plain text so that it is read as source.
_SOURCE_NAME = pattern(r"\.(?:txt|rst|vue|svelte|[jt]sx?|py|xml|j2|jinja2?|erb|hbs|te?mpl|twig|astro)$", re.I)
_NOTEBOOK_START = pattern(r'\s*\{(?=.*?"cell_type"\s*:)\s*"(?:cells|metadata|nbformat\w*|worksheets)"\s*:', re.S)
_XML_ENCODING = pattern(rb"""\s*<\?xml[^>]{0,100}\sencoding\s*=\s*["']([\w.:-]{1,40})""")
_STRUCTURES: dict[Structure, re.Pattern[str]] = {  # by the end of the media type, or of the file's name
    "json": pattern(r"(?:json[l5c]?|json-?lines|\.har|\.webmanifest)$"),
    "yaml": pattern(r"(?:yaml|\.yml|\.cff)$"),
    "csv": pattern(r"(?:[./-][ct]sv|-separated-values)$"),
}
_YAML_SPEC_START = pattern(r"""^["']?(?:openapi|swagger)["']?: *["']?[23]""", re.M)
_UNLABELLED = ("", BINARY, "binary/octet-stream", "application/unknown", "unknown/unknown", "*/*")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def sniff(body: bytes, declared: str, charset: str | None, url: str, *, nosniff: bool = False) -> str:
    """`nosniff` is the server's X-Content-Type-Options: it means its `text/plain`."""
    head = body[:16384]
    for signature, media_type in _SIGNATURES:
        if signature.match(head):
            return media_type
    if declared == PDF and b"%PDF-" in head[:1024]:  # readers allow for a script's stray output before it
        return PDF
    if _CONTAINER.match(head):
        import anydoc

        return OFFICE if anydoc.format_from_bytes(body) else "application/zip" if head[:2] == b"PK" else BINARY
    is_utf16 = head.startswith(_UTF16_MARKS) or (charset or "").lower().startswith("utf-16")
    start = decode(head, charset) if is_utf16 else head.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    is_page = bool(_HTML_PAGE.match(start))
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    if not is_utf16 and not is_page and controls > max(len(head) / 100, 2 if is_text(declared) else 0):
        return BINARY if is_text(declared) or declared in (*_UNLABELLED, PDF) else declared
    if _FEED.match(start) and not (declared == TEXT and nosniff):
        return FEED
    path = urlsplit(url).path
    if _NOTEBOOK_START.match(start) or (path.lower().endswith(".ipynb") and _JSON_START.match(start)):
        return NOTEBOOK
    if declared in (HTML, "application/xhtml+xml"):
        if _JSON_START.match(start) and _is_json(body):
            return "application/json"
        if _MARKDOWN_NAME.search(path) and not _ANY_TAG.match(start.lstrip()):
            return MARKDOWN
        # Text that was merely mislabelled may still hold a `List<String>`, which the HTML parser would swallow.
        return HTML if start.lstrip()[:1] in ("<", "") or _MARKUP.search(without_code(start)) else TEXT
    if declared in (MARKDOWN, "text/x-markdown"):
        return HTML if is_page else MARKDOWN
    if _MARKDOWN_NAME.search(path):
        return MARKDOWN
    if path.lower().endswith((".rst", ".rst.txt", ".rest")) or declared == "text/prs.fallenstein.rst":
        return RST
    is_source = bool(_SOURCE_NAME.search(path)) or (declared == TEXT and nosniff)
    if not is_source and (is_page or (declared in _UNLABELLED and _HTML_FRAGMENT.match(start))):
        return HTML
    return declared if is_text(declared) and declared != FEED else TEXT


def is_text(media_type: str) -> bool:
    return media_type.startswith("text/") or media_type.endswith(("json", "xml", "javascript", "yaml", "toml"))


def structure_of(text: str, media_type: str, url: str) -> Structure:
    """Whether text is data, and of which kind."""
    for name in (media_type, urlsplit(url).path.lower()):
        for structure, ending in _STRUCTURES.items():
            if ending.search(name) and (structure != "json" or text[:1000].lstrip()[:1] in "{["):
                return structure
    if _JSON_START.match(text):
        return "json"
    is_untyped = media_type == TEXT and "." not in urlsplit(url).path.rpartition("/")[2]
    return "yaml" if is_untyped and _YAML_SPEC_START.search(text[:2000]) else ""


def decode(body: bytes, charset: str | None) -> str:
    """Text that is not HTML: by its byte order mark, else as UTF-8 if it is that, else as declared or detected."""
    if body.startswith(_UTF16_MARKS):
        return body.decode("utf-16", errors="replace")
    in_xml = _XML_ENCODING.match(body)
    label = (charset or (in_xml[1].decode().lower().removeprefix("utf-16") if in_xml else "")).lower()
    if not label.startswith(("utf-16", "iso-2022")):
        with suppress(UnicodeDecodeError):
            return codecs.getincrementaldecoder("utf-8-sig")().decode(body)  # a cut may fall inside a character
    from turbohtml.detect import detect  # also registers the browsers' codecs, as whatwg-*

    with suppress(LookupError, ValueError):
        return body.decode(f"whatwg-{label}")
    return body.decode(detect(body[:200_000]).codec or "utf-8", errors="replace")


def _is_json(body: bytes) -> bool:
    import msgspec

    try:
        msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8), type=msgspec.Raw)
    except (ValueError, RecursionError):
        return False
    return True
