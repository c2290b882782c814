"""What research can be asked."""

from typing import Annotated

from msgspec import Meta, Struct

from webpith.errors import invalid_argument
from webpith.operations.search.options import Recency


class ResearchOptions(Struct, frozen=True, kw_only=True):
    question: Annotated[str, Meta(max_length=2000, description="What you want to know")]
    queries: Annotated[list[str], Meta(max_length=6, description="Up to six sub-queries")] = []
    max_sources: Annotated[int, Meta(ge=3, le=12, description="Sources to read")] = 6
    include_domains: Annotated[list[str], Meta(description="Search only these sites")] = []
    exclude_domains: Annotated[list[str], Meta(description="Leave these sites out")] = []
    recency: Annotated[Recency, Meta(description="Only pages this new")] | None = None
    max_chars: Annotated[int, Meta(ge=500, description="Characters of quoted passages in all")] = 8000
    bundle: Annotated[bool, Meta(description="Write the evidence and its sources to a folder")] = True
    out: Annotated[str, Meta(description="That folder, or a bundle to add to; by default a new one in the store")] = ""
    timeout: Annotated[float, Meta(gt=0, le=3600, description="Seconds for the call")] = 45

    def __post_init__(self) -> None:
        if not self.question.strip():
            raise invalid_argument("`question` is empty.")
        if self.out and not self.bundle:
            raise invalid_argument("`out` names a bundle's folder, but `bundle` is off.", "Leave one of them out.")

    @property
    def all_queries(self) -> list[str]:
        """The sub-queries, then the question, once each."""
        tidied = (" ".join(query.split()) for query in (*self.queries, self.question))
        by_spelling = {query.lower(): query for query in tidied if query}
        question = by_spelling.pop(" ".join(self.question.split()).lower())
        return [*by_spelling.values(), question]
