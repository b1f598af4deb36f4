"""When two questions to the outside world are the same, and were put in the same circumstances."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from surefoot.checkpoints.journal import Exchange, Step
from surefoot.execution.services import Services
from surefoot.jsonable import Json, canonical, leaves
from surefoot.state import AgentState, Args

TEXT_RULES = ("message_rule", "reply_rule")
RULES = ("rules", "choices", *TEXT_RULES)
"""The kinds of question that run the host's code, and only read."""


class SentWrite(NamedTuple):
    """A write, and the ids that it names."""

    tool: str
    args: str
    ids: frozenset[str]


@dataclass(frozen=True)
class Inquiry:
    """An exchange, with all that its answer may depend on."""

    exchange: Exchange
    key: str
    ids: frozenset[str]
    turn: int
    sent: tuple[SentWrite, ...]
    """The session's writes before it."""
    language: str
    words: tuple[str, str]
    """The request in hand and the turn's message. A tool can read them from its `ctx`."""

    @classmethod
    def of(
        cls,
        asked: Exchange,
        services: Services,
        state: AgentState,
        turn: int,
        sent: Iterable[SentWrite],
    ) -> "Inquiry":
        """`state` is the state as the step began, with its turn's event."""
        name, given = _name_and_input(asked, services, state)
        ids = _ids(services, asked.name, given) if isinstance(given, dict) else frozenset()
        words = state.request.text, state.input.text
        key = canonical([asked.kind, name, given])
        return cls(asked, key, ids, turn, tuple(sent), state.language, words)

    def is_same(self, other: "Inquiry") -> bool:
        """Whether nothing that the answer may depend on differs."""
        is_same_moment = (self.turn, self.sent) == (other.turn, other.sent)
        return is_same_moment and (self.language, self.words) == (other.language, other.words)

    def is_near(self, other: "Inquiry") -> bool:
        """Whether what differs is unlikely to matter: no write of a record that it names."""
        differing = set(self.sent) ^ set(other.sent)
        is_touched = any(self.ids & write.ids if self.ids else not write.ids for write in differing)
        # A tool with no arguments can only go by the customer's words, or by the whole account.
        is_bare = self.exchange.kind == "tool" and not self.exchange.input
        is_asked_anew = is_bare and (self.words[0] != other.words[0] or bool(differing))
        return self.language == other.language and not is_touched and not is_asked_anew


def sent_in(steps: Iterable[Step], services: Services) -> Iterator[SentWrite]:
    """The writes that these steps sent, and that may have changed something."""
    for exchange in (exchange for step in steps for exchange in step.exchanges):
        is_write = exchange.kind == "tool" and exchange.name in services.writes
        if is_write and exchange.output["status"] != "refused":
            ids = _ids(services, exchange.name, exchange.input)
            yield SentWrite(exchange.name, canonical(exchange.input), ids)


def rule_names(asked: Exchange, services: Services) -> list[str]:
    """The host's functions that a question runs."""
    if asked.kind == "rules":
        return [asked.input["rule"]]
    if asked.kind in TEXT_RULES:
        return [asked.name]
    contract = services.tools.get(asked.name) if asked.kind == "choices" else None
    hooks = contract.choices if contract else {}
    return [hook.name for slot, hook in hooks.items() if slot in asked.input]


def takes_a_secret(asked: Exchange, services: Services) -> bool:
    """Whether it hands a secret to a tool or a rule. That is never stored, so it can't be rerun."""
    contract, names = services.tools.get(asked.name), rule_names(asked, services)
    if contract and asked.kind == "tool":
        return contract.secret is not None
    return contract is not None and any(
        rule.name in names and contract.is_given_secret(rule) for rule in contract.rules
    )


def _ids(services: Services, tool: str, args: Args) -> frozenset[str]:
    return frozenset(map(str, leaves(services.ids_among(tool, args))))


def _name_and_input(asked: Exchange, services: Services, state: AgentState) -> tuple[Json, Json]:
    """Who is asked, and what they are given. A rule is given only the arguments that it takes."""
    if asked.kind == "model":
        return asked.name, asked.input["messages"][1:]  # The system message may be reworded.
    contract = services.tools.get(asked.name)
    if asked.kind not in ("rules", "choices") or contract is None:
        return asked.name, asked.input
    names = rule_names(asked, services)
    used = [hook for hook in contract.judges if hook.name in names]
    if not used:
        return [asked.name, names], asked.input.get("args") if asked.kind == "rules" else None
    takes = {name for hook in used for name in hook.takes}
    who = [names, [hook.version for hook in used]]
    if asked.kind == "choices":
        return [who, asked.input], {k: v for k, v in state.request.values.items() if k in takes}
    takes |= {slot for slot, hook in contract.choices.items() if hook in used}
    args = asked.input["args"]
    return who, args if "quote" in takes else {k: v for k, v in args.items() if k in takes}
