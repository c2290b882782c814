"""What a parser finds in a source file, in a form that every language shares. Dots join the parts of a name."""

import re
from typing import Literal

from msgspec import Struct

Kind = Literal["module", "class", "function", "value"]
WHOLE_MODULE = ("default", "=")
"""JavaScript's exports that go by the module's own name."""

_STRING_OR_SPACE = re.compile(r"""("[^"\n]*+"|(?<![&<])'[^'\n]*+')|((?<=[(\[])\s++|,?\s++(?=[)\]]))|\s++""")


class Definition(Struct, gc=False):
    name: str
    """Within its module, such as `Client.get`; empty for the module's own documentation."""
    kind: Kind
    signatures: list[str]
    doc: str
    path: str
    line: int
    bases: list[str] = []
    """Where else its members come from: a class's bases, or a value's type."""
    deprecated: bool = False
    is_superseded: bool = False
    """It belongs to an earlier major version's API."""
    private: bool = False
    doc_from: str = ""
    """The name under which another module lends its documentation, if not its own."""
    lends_doc: bool = False
    """It only implements or describes a name that may be declared elsewhere, without documentation."""


class Reference(Struct, frozen=True):
    """A name in another module, or that module itself."""

    module: str
    name: str = ""
    package: str = ""
    """The package that it comes from, if it is not found in this one."""


class Module(Struct):
    key: str
    """What references call it. Modules with the same key are parts of one, and the first part's definitions win."""
    public_name: str = ""
    """How users import it; empty if they are not meant to."""
    definitions: list[Definition] = []
    imports: dict[str, Reference] = {}
    exports: dict[str, str] = {}
    """From each name that it offers to the name that it has inside."""
    stars: list[Reference] = []
    """Modules whose exports it passes on."""
    not_starred: set[str] = set()
    """Exports that only come when they are asked for by name."""
    implements: list[tuple[str, str]] = []
    """A type and a further base of it, stated apart from the type's definition."""
    is_addition: bool = False
    """TypeScript's augmentation of a module that another file declares."""


def one_line_signature(text: str) -> str:
    """Spaces within a string stay, as in `indent="    "`."""
    return _STRING_OR_SPACE.sub(lambda found: found[1] or ("" if found[2] else " "), text.strip())
