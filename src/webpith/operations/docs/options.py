"""What a question to documentation takes."""

from typing import Annotated

from msgspec import Meta, Struct


class DocsOptions(Struct, frozen=True, kw_only=True):
    source: Annotated[str, Meta(description="A site's URL, a GitHub repository, or a package such as `httpx@0.27`")]
    query: Annotated[str, Meta(description="A question, or the name of a symbol")] = ""
    also: Annotated[list[str], Meta(description="Other phrasings of `query`, in the words that the docs may use")] = []
    since: Annotated[str, Meta(description="Give what changed in a package after this version")] = ""
    max_chars: Annotated[int, Meta(ge=200, description="Characters for all results, sources included")] = 4000
