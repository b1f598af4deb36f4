import os
import secrets
from pathlib import Path

import pytest

from surefoot import Agent
from tests.shop import Shop

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture
def postgres_url():
    """A new, empty schema on the server that SUREFOOT_TEST_POSTGRES names."""
    server = os.environ.get("SUREFOOT_TEST_POSTGRES")
    if not server:
        pytest.skip("no PostgreSQL server: set SUREFOOT_TEST_POSTGRES to its URL")
    import psycopg

    schema = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE SCHEMA {schema}")
        yield f"{server}{'&' if '?' in server else '?'}options=-csearch_path%3D{schema}"
        admin.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture
def db(tmp_path):
    """The path of a new SQLite store."""
    return str(tmp_path / "desk.db")


@pytest.fixture
def store(request, db):
    """SQLite, or each store in turn in a module with `pytestmark = on_both_stores`."""
    kind = getattr(request, "param", "sqlite")
    return db if kind == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
async def build(store):
    """Builds agents on the test's one store. A second agent stands for a restart or a deploy."""
    agents = []

    def build(tools, **options):
        agents.append(Agent(tools, db=store, **options))
        return agents[-1]

    yield build
    for agent in agents:
        await agent.close()


@pytest.fixture
def agent(build, shop):
    return build(shop.tools())


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the measuring data is not in ../shared/data")
    return SHARED_DATA


@pytest.fixture
def model_url():
    if not (url := os.environ.get("SUREFOOT_TEST_MODEL_URL")):
        pytest.skip("no model server: set SUREFOOT_TEST_MODEL_URL to an OpenAI-style /v1 URL")
    return url
