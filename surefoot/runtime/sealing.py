"""Masking the secrets in a customer's message as it arrives, by what its session is asking for."""

from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING

from surefoot.checkpoints import arrivals, sessions
from surefoot.checkpoints.database import Database
from surefoot.errors import UnknownSession
from surefoot.execution.services import Services
from surefoot.policies.cards import mask_cards
from surefoot.policies.secrets.pack import names_a_secret
from surefoot.state import AgentState, Event

if TYPE_CHECKING:
    from surefoot.runtime.secret_finder import SecretFinder

_CHARS_BEFORE = 1000
_QUICK_CHARS = 500


class Sealer:
    """Masks one agent's messages."""

    def __init__(self, services: Services, db: Database) -> None:
        self._db, self._services = db, services
        contracts = self._services.tools.values()
        self._secrets = [contract.secret for contract in contracts if contract.secret]
        self._slots = [slot for contract in contracts for slot in contract.parameters.values()]
        self._may_ask = bool(self._secrets) or any(tool.is_procedure for tool in contracts)
        self._finder = cache(self._new_finder)
        if self._may_ask:  # It remembers secrets, so two threads must not make one each.
            self._finder()

    async def sealed(self, session_id: str, event: Event, *, follows_others: bool = False) -> Event:
        """The event with its text masked, and any secret that it answers with in `secret`.

        `follows_others` says that earlier messages may be waiting, such as "my PIN is".
        """
        if event.kind != "message":
            return event
        state = AgentState(session_id=session_id)
        if self._may_ask:
            with suppress(UnknownSession):
                state = await self._db.run(sessions.state, session_id)
        before = await self._db.admit(arrivals.waiting_texts, session_id) if follows_others else []
        seal = partial(self._seal_after, state, before, event.text)
        # A short text takes less time than the trip to a thread, unless a reader must classify it.
        is_quick = len(event.text) < _QUICK_CHARS and not (self._secrets or state.procedure)
        text, secret = seal() if is_quick else await self._services.caller.in_thread(seal)
        return event.but(text=text, secret=secret)

    async def masked(self, text: str, state: AgentState | None = None) -> str:
        """A message as it would be stored if it began a session, or if it came in this state."""
        if state:
            return str((await self._services.caller.in_thread(self._seal, state, text))[0])
        return (await self.sealed("", Event.new("message", text=text))).text

    def _seal_after(
        self, state: AgentState, before: list[str], text: str
    ) -> tuple[str, str | None]:
        """Mask a message by itself, and then as the end of a sentence that others have begun."""
        text, secret = self._seal(state, text)
        if before and not (state.question and state.question.is_secret):
            begun = " ".join(before)[-_CHARS_BEFORE:] + " "
            if (whole := self._seal(state, begun + text)[0]).startswith(begun):
                text = whole.removeprefix(begun)
        return text, secret

    def _seal(self, state: AgentState, text: str) -> tuple[str, str | None]:
        if state.question and state.question.is_secret:
            return self._finder().answer(state, text)
        text = mask_cards(text, self._slots)
        if self._secrets or names_a_secret(text, self._services.languages_from(state.language)):
            text = self._finder().masked(state, text)
        return text, None

    def _new_finder(self) -> "SecretFinder":
        from surefoot.runtime.secret_finder import SecretFinder

        return SecretFinder(self._services, self._secrets, self._slots)
