"""Finding the secrets in a message, whether or not its session has asked for them."""

import os
import re
import threading
from collections.abc import Iterator
from functools import cached_property
from hashlib import blake2b

from surefoot.dialogue.procedures.view import ToolsInView
from surefoot.execution.services import Services
from surefoot.policies.cards import mask_cards
from surefoot.policies.secrets import SECRET
from surefoot.policies.secrets.answers import take_secret
from surefoot.policies.secrets.named import after_name, nearest_to_name, volunteered
from surefoot.policies.secrets.pack import any_of, names_of
from surefoot.policies.secrets.tokens import Scan, Stretch, fits, has_a_form
from surefoot.state import AgentState
from surefoot.text.folding import fold
from surefoot.text.writing import is_outside_packs, split_words
from surefoot.tools.contract import Contract
from surefoot.tools.slots import Parameter

_SESSIONS = 20_000
_PER_SESSION = 8
_SHORTEST = 4


class SecretFinder:
    """Finds and masks the secrets in one agent's messages."""

    def __init__(
        self, services: Services, secrets: list[Parameter], slots: list[Parameter]
    ) -> None:
        self._services, self._secrets, self._slots = services, secrets, slots
        self._given = _GivenSecrets()

    def masked(self, state: AgentState, text: str) -> str:
        """A message that answers no question for a secret, with any that it holds masked."""
        scan = self._scan(state, text)
        return scan.masked(self._unasked(state, scan))

    def answer(self, state: AgentState, text: str) -> tuple[str, str | None]:
        """The answer to a secret's question, masked, and the secret that it gives."""
        asked, scan = ToolsInView(state, self._services).secret_asked(), self._scan(state, text)
        # A deploy may have taken the question away, while the customer is still answering it.
        text, secret = take_secret(
            scan, asked or Parameter.of("secret", str), is_request=bool(self._requested(scan))
        )
        if secret and scan.unknown:
            self._given.add(state, secret)
        rest, others = self._scan(state, text), [s for s in self._secrets if s != asked]
        text = rest.masked([*_named(rest, others), *_crossed(state, rest, others)])
        return mask_cards(text, self._slots), secret if asked else None

    def _unasked(self, state: AgentState, scan: Scan) -> Iterator[Stretch]:
        """The secrets in a message that comes before or after their question."""
        named = list(volunteered(scan, self._secrets))
        yield from named
        tools, memory = ToolsInView(state, self._services), state.memory
        in_hand = tools.get(state.tool_in_hand or "")
        if not self._secrets or (not memory.owes_secret and _is_an_answer(state, in_hand, scan)):
            return
        yield from self._given.repeats(state, scan)
        was_given = state.event is not None and SECRET in state.event.text
        put_aside = list(tools.secrets_put_aside())
        is_late = memory.owes_secret or bool(put_aside) or (memory.left_secret and not was_given)
        answers_a_model = state.question is not None and state.question.kind == "model"
        is_foreign = self._is_foreign(state, scan)
        yield from _crossed(state, scan, [*self._secrets, *put_aside])
        for secret in (*self._secrets, *put_aside):
            is_awaited = is_late or _was_named(state, secret)
            is_near = is_awaited or was_given or self._may_ask(in_hand)
            is_near = is_near or (is_foreign and has_a_form(secret))
            fitting = _candidates(scan, secret, is_awaited=is_awaited)
            by_name = list(nearest_to_name(scan, secret, fitting)) if has_a_form(secret) else []
            yield from by_name
            if not fitting or (not is_awaited and (by_name or named)):
                continue
            if scan.is_alone(fitting[0]):
                is_secret = is_near or (has_a_form(secret) and not answers_a_model)
            else:
                requested = self._requested(scan)
                at_work = [*requested, *([in_hand] if in_hand and not is_awaited else [])]
                is_near = is_near or any(map(self._may_ask, requested))
                is_secret = is_near and not _has_room(at_work, scan, fitting)
            yield from fitting if is_secret else ()

    def _is_foreign(self, state: AgentState, scan: Scan) -> bool:
        """With no pack, code can't see that a message names a secret, so its form has to do."""
        if not self._services.models.has_any:
            return False
        if not self._services.has_pack(state.language):
            return True
        has_new_words = not all(token.is_number for token in scan.unknown)
        return has_new_words and is_outside_packs(scan.text, scan.languages)

    def _requested(self, scan: Scan) -> list[Contract]:
        """The tools that the message seems to ask for. Only local code may read it yet."""
        services = self._services
        if len(scan.unknown) == len(scan.tokens) or not services.intents:
            return []
        # The host's own embeddings may be a remote service, so they get only ordinary words.
        text = " ".join(token.text for token in scan.tokens if token.is_known)
        readings = services.classify(text)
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


class _GivenSecrets:
    """Recognises a secret that is typed again, by a digest whose key never leaves this process.

    A stored digest would not do, since anyone could try every short code against it.
    """

    def __init__(self) -> None:
        self._key, self._lock = os.urandom(32), threading.Lock()
        self._digests: dict[str, list[bytes]] = {}

    def add(self, state: AgentState, secret: str) -> None:
        with self._lock:
            earlier = self._digests.pop(state.session_id, [])
            self._digests[state.session_id] = [*earlier, self._digest(secret)][-_PER_SESSION:]
            if len(self._digests) > _SESSIONS:
                del self._digests[next(iter(self._digests))]

    def repeats(self, state: AgentState, scan: Scan) -> list[Stretch]:
        """The stretches of a message that were given as a secret earlier in its session."""
        with self._lock:
            if state.event is None:  # The id of a forgotten session may be used again.
                self._digests.pop(state.session_id, None)
            given = self._digests.get(state.session_id)
        if not given:
            return []
        return [t for t in (*scan.phrases(), *scan.stretches()) if self._digest(t.text) in given]

    def _digest(self, typed: str) -> bytes:
        plain = re.sub(r"[\s-]", "", fold(typed))
        return blake2b(plain.encode(), key=self._key, digest_size=16).digest()


def _is_an_answer(state: AgentState, in_hand: Contract | None, scan: Scan) -> bool:
    """Whether the whole message is a value for the slot that is asked, which free text never is."""
    asked = state.question.slot if state.question else None
    slot = in_hand.parameters.get(asked or "") if in_hand else None
    if slot is None or (slot.kind == "text" and state.memory.left_secret):
        return False
    return len(scan.tokens) == 1 and fits(slot, scan.tokens[0].core)


def _was_named(state: AgentState, secret: Parameter) -> bool:
    """Whether a model or a colleague has just asked something about this secret."""
    asked = ""
    if state.event and state.waiting.staff_wrote:
        asked = state.event.text
    elif state.question and state.question.kind == "model":
        asked = " ".join(state.reply.lines)
    return bool(re.search(any_of(names_of(secret)), fold(asked)))


def _named(scan: Scan, secrets: list[Parameter]) -> Iterator[Stretch]:
    """What the customer gives under the name of one of these secrets."""
    yield from volunteered(scan, secrets)
    for secret in filter(has_a_form, secrets):
        yield from nearest_to_name(scan, secret, _candidates(scan, secret, is_awaited=False))


def _crossed(state: AgentState, scan: Scan, secrets: list[Parameter]) -> Iterator[Stretch]:
    """What may answer a secret's question that was replaced unasked, even if it is a plain word."""
    for secret in filter(has_a_form, secrets) if state.memory.owes_secret else ():
        yield from (token for token in scan.fitting(secret) if not scan.is_an_id(token))


def _candidates(scan: Scan, secret: Parameter, *, is_awaited: bool) -> list[Stretch]:
    """What may be the secret, in order. A plain word needs more than the right form."""
    is_formed, is_shouted = has_a_form(secret), scan.text.isupper()
    found = scan.fitting(secret) if is_formed else scan.unknown
    named = after_name(scan, secret) if is_formed else set()

    def counts(token: Stretch) -> bool:
        if scan.is_contact(token) or scan.is_an_id(token):
            return False
        if token.start in named or (is_awaited and scan.is_offered(token)):
            return True
        if token.text.replace(" ", "").isalpha() and (" " in token.text or not token.is_odd):
            return is_formed and token.text.isupper() and (not is_shouted or scan.is_alone(token))
        is_long = secret.slot.pattern is not None or len(token.text) >= _SHORTEST
        return token.is_odd and is_long and (is_formed or not token.is_number)

    return sorted(filter(counts, found), key=lambda token: token.start)


def _has_room(tools: list[Contract], scan: Scan, fitting: list[Stretch]) -> bool:
    """Whether these tools have slots for the stretches, and for the message's other numbers too."""
    slots = [s for tool in tools for s in tool.parameters.values() if s.kind != "text"]
    values = {token.core for token in (*fitting, *(t for t in scan.unknown if t.is_number))}
    takers = [slot for slot in slots if any(fits(slot, token.core) for token in fitting)]
    return len(values) <= len(takers)
