"""The agent: every tool and procedure, the help centre, and a transaction for each call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session, sessionmaker

from examples.broadband import billing, home, identity, subscription
from examples.broadband.backend import Backend, print_a_code
from examples.broadband.records import open_records
from surefoot import Agent, articles

HELP = articles(
    Path(__file__).with_name("help"), label="help articles", link="https://example.com/help/{slug}"
)
TOOLS = [*subscription.TOOLS, *billing.TOOLS, *home.TOOLS, *identity.TOOLS, HELP]


def build_agent(
    db: str,
    records: sessionmaker[Session],
    text_a_code: Callable[[str], str] = print_a_code,
    **options: Any,
) -> Agent:
    @contextmanager
    def backend(user_id: str) -> Iterator[Backend]:
        with records.begin() as session:
            yield Backend(session, text_a_code)

    return Agent(TOOLS, db=db, deps=backend, **options)


def for_scenarios(db: str) -> Agent:
    """The desk over new records beside `db`. Every one-time code is 123456."""
    return build_agent(db, open_records(f"sqlite:///{db}.records"), lambda phone: "123456")
