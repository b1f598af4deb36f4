"""Masking the secrets in a customer's message as it arrives, by what its session is asking for."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b

from surefoot.checkpoints import sessions
from surefoot.dialogue.procedures.view import ToolsInView
from surefoot.errors import UnknownSession
from surefoot.policies.cards import mask_cards
from surefoot.runtime.worker import Worker
from surefoot.state import AgentState, Event
from surefoot.text.folding import fold
from surefoot.text.writing import split_words
from surefoot.tools.contract import Contract
from surefoot.tools.slots import Parameter
from surefoot.understanding.secrets import SECRET, Scan, Token, take_secret
from surefoot.understanding.secrets.named import nearest_to_name, volunteered
from surefoot.understanding.secrets.pack import any_of, names_of
from surefoot.understanding.secrets.tokens import fits, has_a_form

_REMEMBERED = 20_000
_SHORTEST = 4


class Sealer:
    """Masks one agent's messages."""

    def __init__(self, worker: Worker) -> None:
        self._db, self._services = worker.db, worker.services
        contracts = self._services.tools.values()
        self._secrets = [contract.secret for contract in contracts if contract.secret]
        self._slots = [slot for contract in contracts for slot in contract.parameters.values()]
        self._given = _Given()

    async def sealed(self, session_id: str, event: Event) -> Event:
        """The event with its text masked, and any secret that it answers with in `secret`."""
        if event.kind != "message":
            return event
        state = AgentState(session_id=session_id)
        if self._secrets or any(tool.is_procedure for tool in self._services.tools.values()):
            with suppress(UnknownSession):
                state = await self._db.run(sessions.state, session_id)
        text, secret = await self._services.caller.in_thread(self._seal, state, event.text)
        return event.but(text=text, secret=secret)

    async def masked(self, text: str) -> str:
        """A message as it would be stored if it began a session."""
        return (await self.sealed("", Event.new("message", text=text))).text

    def _seal(self, state: AgentState, text: str) -> tuple[str, str | None]:
        if not (state.question and state.question.is_secret):
            scan = self._scan(state, mask_cards(text, self._slots))
            hidden = [*volunteered(scan, self._secrets), *self._unasked(state, scan)]
            return scan.masked(hidden), None
        asked, scan = ToolsInView(state, self._services).secret_asked(), self._scan(state, text)
        # A deploy may have taken the question away, while the customer is still answering it.
        text, secret = take_secret(
            scan, asked or Parameter.of("secret", str), is_request=bool(self._requested(scan))
        )
        if secret and scan.unknown:
            self._given.add(state, secret)
        return mask_cards(text, self._slots), secret if asked else None

    def _unasked(self, state: AgentState, scan: Scan) -> Iterator[Token]:
        """The host's secrets in a message that comes before or after their question."""
        tools, memory = ToolsInView(state, self._services), state.memory
        was_given = state.event is not None and SECRET in state.event.text
        is_late = memory.owes_secret or (memory.left_secret and not was_given)
        put_aside = list(tools.secrets_put_aside())
        in_hand = tools.get(state.tool_in_hand or "")
        if not self._secrets or (not memory.owes_secret and _is_an_answer(state, in_hand, scan)):
            return
        yield from (token for token in scan.stretches() if self._given.has(state, token.text))
        for secret in (*self._secrets, *put_aside):
            is_awaited = is_late or bool(put_aside) or _was_named(state, secret)
            fitting = _candidates(scan, secret, is_awaited=is_awaited)
            if not fitting:
                continue
            if has_a_form(secret):
                yield from nearest_to_name(scan, secret, fitting)
            is_open_answer = state.question is not None and state.question.kind == "model"
            is_bare = has_a_form(secret) and not is_open_answer
            if alone := [token for token in fitting if scan.is_alone(token)]:
                if is_bare or is_awaited or was_given or self._may_ask(in_hand):
                    yield from alone
                continue
            requested = self._requested(scan)
            at_work = [*requested, *([in_hand] if in_hand and not is_awaited else [])]
            is_near = is_awaited or was_given or any(map(self._may_ask, at_work))
            if is_near and not _has_room(at_work, scan, fitting):
                yield from fitting

    def _requested(self, scan: Scan) -> list[Contract]:
        """The tools that the message seems to ask for. Only local code may read it yet."""
        services = self._services
        if len(scan.unknown) == len(scan.tokens):
            return []
        # The host's own embeddings may be a remote service, so they get only ordinary words.
        text = " ".join(token.text for token in scan.tokens if token.is_known)
        readings = services.intent_model.read(text, services.limits.min_confidence)
        return [services.tools[reading.intent] for reading in readings if reading.intent]

    def _may_ask(self, tool: Contract | None) -> bool:
        """Whether a request for this tool may lead to a secret's question."""
        if tool is None:
            return False
        needs = (self._services.tools[name] for name in tool.needs)
        return bool(tool.secret) or tool.is_procedure or any(map(self._may_ask, needs))

    def _scan(self, state: AgentState, text: str) -> Scan:
        return Scan(text, self._services.languages_from(state.language), self._slots, self._words)

    @cached_property
    def _words(self) -> frozenset[str]:
        """The words in which the host speaks of its tools."""
        tools = self._services.tools.values()
        texts = [text for tool in tools for text in (tool.name, tool.wording, *tool.examples)]
        names = [slot.name for slot in (*self._slots, *self._secrets)]
        return frozenset(split_words(" ".join([*texts, *names]), self._services.languages).words)


class _Given:
    """Recognises a secret that is typed again, by a digest whose key never leaves this process.

    A stored digest would not do, since anyone could try every short code against it.
    """

    def __init__(self) -> None:
        self._key, self._lock = os.urandom(32), threading.Lock()
        self._digests: dict[bytes, None] = {}

    def add(self, state: AgentState, secret: str) -> None:
        with self._lock:
            self._digests[self._digest(state, secret)] = None
            if len(self._digests) > _REMEMBERED:
                del self._digests[next(iter(self._digests))]

    def has(self, state: AgentState, typed: str) -> bool:
        return state.event is not None and self._digest(state, typed) in self._digests

    def _digest(self, state: AgentState, typed: str) -> bytes:
        plain = re.sub(r"[\s-]", "", fold(typed))
        return blake2b(f"{state.session_id}\0{plain}".encode(), key=self._key).digest()


def _is_an_answer(state: AgentState, in_hand: Contract | None, scan: Scan) -> bool:
    """Whether the whole message is a value for the slot that is asked, which free text never is."""
    asked = state.question.slot if state.question else None
    slot = in_hand.parameters.get(asked or "") if in_hand else None
    if slot is None or (slot.kind == "text" and state.memory.left_secret):
        return False
    return len(scan.tokens) == 1 and fits(slot, scan.tokens[0].core)


def _was_named(state: AgentState, secret: Parameter) -> bool:
    """Whether a model or a colleague has just asked something about this secret."""
    if state.event and state.staff_wrote:
        asked = state.event.text
    else:
        asked = " ".join(state.lines) if state.question and state.question.kind == "model" else ""
    return bool(re.search(any_of(names_of(secret)), fold(asked)))


def _candidates(scan: Scan, secret: Parameter, *, is_awaited: bool) -> list[Token]:
    """What has the secret's form, in order. A plain word counts only while a secret is awaited."""
    found = scan.fitting(secret) if has_a_form(secret) else _free_candidates(scan, is_awaited)
    is_shouted = scan.text.isupper()

    def counts(token: Token) -> bool:
        if token.is_odd and not (" " in token.text and token.text.replace(" ", "").isalpha()):
            return secret.slot.pattern is not None or len(token.text) >= _SHORTEST
        if token.text.isupper() and (not is_shouted or scan.is_alone(token)):
            return True
        named = re.search(any_of(names_of(secret)), scan.folded)
        return bool(named and has_a_form(secret)) or (is_awaited and scan.is_offered(token))

    return sorted(filter(counts, found), key=lambda token: token.start)


def _free_candidates(scan: Scan, is_awaited: bool) -> list[Token]:
    """With no form to go by, a number or an address is taken for what it seems."""
    return [
        token
        for token in scan.unknown
        if not (scan.is_an_id(token) or scan.is_contact(token))
        and (not token.is_number or (is_awaited and scan.is_offered(token)))
    ]


def _has_room(tools: list[Contract], scan: Scan, fitting: list[Token]) -> bool:
    """Whether these tools have slots for the stretches, and for the message's other numbers too."""
    slots = [s for tool in tools for s in tool.parameters.values() if s.kind != "text"]
    values = {token.core for token in (*fitting, *(t for t in scan.unknown if t.is_number))}
    takers = [slot for slot in slots if any(fits(slot, token.core) for token in fitting)]
    return len(values) <= len(takers)
