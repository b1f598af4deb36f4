"""Opening a ticket for each escalation."""

from collections.abc import Iterable, MutableMapping

from surefoot import Agent, Pending, Tool


def build_agent(tools: Iterable[Tool], db: str, tickets: MutableMapping[str, str]) -> Agent:
    def open_ticket(case: Pending) -> None:
        # If this raises, `agent.sweep()` calls it again. So key the ticket by the case's id.
        tickets[case.id] = f"[{case.kind}] {case.summary}"

    return Agent(tools, db=db, on_escalation=open_ticket)
