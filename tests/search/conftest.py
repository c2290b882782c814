import pytest
from search.mock_engines import GENERAL
from search.virtual_clock import virtual_clock

from webpith import Web
from webpith.system.browser.pool import Browser
from webpith.system.net.client import Client


@pytest.fixture(autouse=True)
def _offline(internet):
    """No test here may reach a real engine."""


@pytest.fixture(autouse=True)
def _general_engines_only(request, home, monkeypatch):
    """When these fail, a search turns to the sites' own searches and to the browser, which have their own tests."""
    monkeypatch.setenv("WEBPITH_ENGINES", getattr(request.module, "ENGINES_SETTING", ",".join(GENERAL)))


@pytest.fixture
async def clock(internet):
    """Time is virtual: `asyncio.sleep(3600)` returns at once, an hour later."""
    with virtual_clock(internet, Client, Browser):
        yield


@pytest.fixture
async def web(clock):
    async with Web() as opened:
        yield opened


@pytest.fixture
async def keyed(clock):
    async with Web(exa_api_key="exa-key-0123456789", perplexity_api_key="pplx-key-0123456789") as web:
        yield web


@pytest.fixture
async def real_time_web(internet):
    """For tests in which the store is locked, which only real time gets past."""
    async with Web() as opened:
        yield opened
