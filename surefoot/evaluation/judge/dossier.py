"""A whole session as the judge reads it, with a name for each part that a verdict may cite."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from surefoot.agent import Agent
from surefoot.checkpoints.evidence import Evidence
from surefoot.checkpoints.journal import Step
from surefoot.checkpoints.sessions import Message
from surefoot.evaluation.judge.verdicts import Locator
from surefoot.jsonable import Json, digest, leaves
from surefoot.state import AgentState, Observation
from surefoot.text.folding import collapsed

# JSON leaves these line breaks bare, and a customer could start a line of their own with one.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
HALTS = ("repeated_observation", "repair_failed", "max_steps")


@dataclass(frozen=True)
class Dossier:
    """A session's messages, steps and final state, which a criterion is given."""

    messages: Sequence[Message]
    steps: Sequence[Step]
    state: AgentState

    @classmethod
    async def load(cls, agent: Agent, session: str) -> Self:
        state = await agent.state(session)
        messages = await agent.messages(session, user_id=state.user_id)
        return cls(tuple(messages), tuple(await agent.history(session)), state)

    @property
    def evidence(self) -> list[Evidence]:
        return [record for step in self.steps for record in step.evidence]

    @cached_property
    def text(self) -> str:
        """One JSON object a line, in order. Steps at which nothing went wrong are left out."""
        parts = self._parts.items()
        telling = (
            (at, part)
            for at, part in parts
            if part.keys() != {"node", "reason"} or part["reason"] in HALTS
        )
        return "\n".join(as_line({"at": at} | part) for at, part in telling)

    def resolves(self, locator: Locator) -> bool:
        """Whether a locator names a part of the session, and its quote stands there."""
        if (part := self._parts.get(collapsed(locator.at))) is None:
            return False
        places = [as_line(part), *(leaf for leaf in leaves(part) if isinstance(leaf, str))]
        quote = collapsed(locator.quote)
        return not quote or any(quote in collapsed(place) for place in places)

    @cached_property
    def _parts(self) -> dict[str, dict[str, Json]]:
        # A turn's event is message 2n - 1 and its reply is message 2n. The steps lie between.
        placed: list[tuple[float, Locator, dict[str, Json]]]
        placed = [(said.id, Locator.of(said), _message(said)) for said in self.messages]
        tool_results = {
            digest(exchange.output.get("result")): exchange.output.get("result")
            for step in self.steps
            for exchange in step.exchanges
            if exchange.kind == "tool"
        }
        for step in self.steps:
            place = step.turn * 2 - 0.5
            placed.append((place, Locator.of(step), _step(step)))
            for record in step.evidence:
                part = record.model_dump(mode="json", include={"tool", "args", "write", "status"})
                # Evidence keeps only the start of a long result.
                part["result"] = tool_results.get(record.sha256, record.result)
                placed.append((place, Locator.of(record), part))
        return {found.at: part for _, found, part in sorted(placed, key=lambda item: item[0])}


def setbacks(step: Step) -> list[Observation]:
    """The calls that this step stopped or failed. One that never ran has no evidence."""
    if step.node not in ("safety_check", "validate"):
        return []
    changed = (seen for key, seen in step.changes.items() if key.startswith("request.observations"))
    found = (Observation.model_validate(one) for seen in changed for one in seen)
    return [seen for seen in found if seen.outcome.status != "ok"]


def false_claims(step: Step) -> list[Json]:
    return [claim for claim in step.claims if claim["verdict"] != "supported"]


def as_line(value: Json) -> str:
    """A value as JSON with no line break of any kind."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).translate(_LINE_BREAKS)


def _message(said: Message) -> dict[str, Json]:
    extras = {
        "button": said.button,
        "pause": said.pending and said.pending.kind,
        "choices": said.choices,
    }
    return {"role": said.role, "text": said.text} | _filled(extras)


def _step(step: Step) -> dict[str, Json]:
    extras = {
        "setbacks": [
            seen.model_dump(mode="json", exclude={"call_id"}, exclude_defaults=True)
            for seen in setbacks(step)
        ],
        "withheld_claims": [[claim["text"], claim["why"]] for claim in false_claims(step)],
    }
    return {"node": step.node, "reason": step.decision.reason} | _filled(extras)


def _filled(fields: dict[str, Json]) -> dict[str, Json]:
    return {name: value for name, value in fields.items() if value}
