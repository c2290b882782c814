"""The public names, and the module of each.

Written by scripts/generate.py: edit the declarations, not this file.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .call import Progress
    from .content.html import Extraction, extract
    from .document import Anchor, Document
    from .errors import Code, Failure, Problem, WebpithError
    from .keywords import (
        CacheKeywords,
        CheckKeywords,
        DocsKeywords,
        FetchKeywords,
        MapKeywords,
        PullKeywords,
        QueryKeywords,
        ResearchKeywords,
        SearchKeywords,
        SettingsKeywords,
        StatusKeywords,
        UseKeywords,
    )
    from .operations.cache import CacheReport
    from .operations.check.results import CheckedQuote, CheckReport
    from .operations.crawl.results import FailedPage, MappedPage, PullReport, SiteMap, SkippedPage
    from .operations.docs.results import Docs, DocsPassage
    from .operations.fetch.results import Page
    from .operations.query.results import Pointer, QueryResults, SavedPassage
    from .operations.research.results import Evidence, Gap, Research, Source
    from .operations.search.results import Result, SearchResults
    from .operations.status import Status
    from .operations.use.results import Control, UsedPage
    from .sync import SyncWeb
    from .system.settings import Settings
    from .web import Web

__all__ = [
    "Anchor",
    "CacheKeywords",
    "CacheReport",
    "CheckKeywords",
    "CheckReport",
    "CheckedQuote",
    "Code",
    "Control",
    "Docs",
    "DocsKeywords",
    "DocsPassage",
    "Document",
    "Evidence",
    "Extraction",
    "FailedPage",
    "Failure",
    "FetchKeywords",
    "Gap",
    "MapKeywords",
    "MappedPage",
    "Page",
    "Pointer",
    "Problem",
    "Progress",
    "PullKeywords",
    "PullReport",
    "QueryKeywords",
    "QueryResults",
    "Research",
    "ResearchKeywords",
    "Result",
    "SavedPassage",
    "SearchKeywords",
    "SearchResults",
    "Settings",
    "SettingsKeywords",
    "SiteMap",
    "SkippedPage",
    "Source",
    "Status",
    "StatusKeywords",
    "SyncWeb",
    "UseKeywords",
    "UsedPage",
    "Web",
    "WebpithError",
    "extract",
]
HOMES = {
    "Anchor": "document",
    "CacheKeywords": "keywords",
    "CacheReport": "operations.cache",
    "CheckKeywords": "keywords",
    "CheckReport": "operations.check.results",
    "CheckedQuote": "operations.check.results",
    "Code": "errors",
    "Control": "operations.use.results",
    "Docs": "operations.docs.results",
    "DocsKeywords": "keywords",
    "DocsPassage": "operations.docs.results",
    "Document": "document",
    "Evidence": "operations.research.results",
    "Extraction": "content.html",
    "FailedPage": "operations.crawl.results",
    "Failure": "errors",
    "FetchKeywords": "keywords",
    "Gap": "operations.research.results",
    "MapKeywords": "keywords",
    "MappedPage": "operations.crawl.results",
    "Page": "operations.fetch.results",
    "Pointer": "operations.query.results",
    "Problem": "errors",
    "Progress": "call",
    "PullKeywords": "keywords",
    "PullReport": "operations.crawl.results",
    "QueryKeywords": "keywords",
    "QueryResults": "operations.query.results",
    "Research": "operations.research.results",
    "ResearchKeywords": "keywords",
    "Result": "operations.search.results",
    "SavedPassage": "operations.query.results",
    "SearchKeywords": "keywords",
    "SearchResults": "operations.search.results",
    "Settings": "system.settings",
    "SettingsKeywords": "keywords",
    "SiteMap": "operations.crawl.results",
    "SkippedPage": "operations.crawl.results",
    "Source": "operations.research.results",
    "Status": "operations.status",
    "StatusKeywords": "keywords",
    "SyncWeb": "sync",
    "UseKeywords": "keywords",
    "UsedPage": "operations.use.results",
    "Web": "web",
    "WebpithError": "errors",
    "extract": "content.html",
}
