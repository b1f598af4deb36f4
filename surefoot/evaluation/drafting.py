"""A first suite, written by a model from an agent's tools and its written policy.

The model is not shown the agent's rules, since a fault in one would be copied into its test.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from pydantic import BaseModel, Field, ValidationError

from surefoot.evaluation.export import as_yaml
from surefoot.evaluation.models import Unscored, ask
from surefoot.evaluation.scenario.keys import Verdict
from surefoot.jsonable import Json, canonical, clip
from surefoot.llm.finished import words_of
from surefoot.state import Args
from surefoot.tools.contract import explain
from surefoot.tools.registry import Registry

Form = TypeVar("Form", bound=BaseModel)
Filled = Annotated[str, Field(min_length=1)]

_HEADING = "# A draft by a model. Check its facts and its end, and then delete 'draft: true'.\n"
_SYSTEM = """\
You write tests for a customer-service agent. In each, another model plays a signed-in customer, \
and code then compares the writes that the agent made with those that the policy calls for. Answer \
with one JSON object and nothing else.

The policy:
{policy}

The agent's tools:
{tools}

The customers and records in the test backend, which starts afresh for each test:
{facts}"""
_NO_FACTS = "None were given. Use plausible ones, which a person will correct."
_CLAUSES = """\
List each clause of the policy that decides whether a write is made, or which. Quote each, one \
condition to a clause: {"clauses": ["..."]}"""
_PAIR = """\
Write two tests of this clause: CLAUSE
One customer should be served. The other should be refused what they ask, by this clause alone. \
Put both close to any limit that the clause sets. Use only the records above.
{"served": TEST, "refused": TEST}, where a TEST has:
name: a short sentence
user: the customer's user id
goal: what they want, addressed to them. It has one right outcome, so say that they accept nothing \
else. It does not give away the policy, or name a tool
knows: a list of the facts that they can give, such as ids
writes: every write that must be made, as [{"tool": "...", "args": {...}}], or []. Give only the \
arguments that the goal fixes exactly, and no free text
staff: only if the policy calls for a colleague's approval, "approve" or "reject\""""


class _Clauses(BaseModel):
    clauses: Annotated[list[Filled], Field(min_length=1, max_length=200)]


class _Write(BaseModel):
    tool: str
    args: Args = {}


class _Test(BaseModel):
    name: Filled
    user: Filled
    goal: Filled
    knows: list[Filled] = []
    writes: list[_Write]
    staff: Verdict | None = None


class _Pair(BaseModel):
    served: _Test
    refused: _Test


@dataclass(frozen=True)
class Drafter:
    model: BaseChatModel
    timeout: float
    tools: Registry
    policy: str
    facts: str

    async def clauses(self) -> list[str]:
        return list(dict.fromkeys((await self._filled(_Clauses, _CLAUSES)).clauses))

    async def write(self, number: int, clause: str, path: Path, room: asyncio.Semaphore) -> None:
        """One file, with a customer who should be served and one who should be refused."""
        async with room:
            pair = await self._filled(_Pair, _PAIR.replace("CLAUSE", clause), self._check)
        documents = [as_yaml(_scenario(number, clause, side, test)) for side, test in pair]
        with path.open("x", encoding="utf-8") as file:
            file.write(_HEADING + "---\n".join(documents))

    def _check(self, pair: _Pair) -> None:
        writes = {t.name: t for t in self.tools.values() if not (t.read_only or t.is_procedure)}
        for write in (*pair.served.writes, *pair.refused.writes):
            if write.tool not in writes:
                raise ValueError(f"{write.tool!r} is none of the writes: {', '.join(writes)}")
            if unknown := write.args.keys() - writes[write.tool].parameters.keys():
                raise ValueError(f"{write.tool} has no argument {min(unknown)!r}")

    async def _filled(
        self, form: type[Form], question: str, check: Callable[[Form], None] = lambda _: None
    ) -> Form:
        """The model's answer. It is told what is wrong with a first one."""
        tools = (
            tool.schema["function"] | {"is_write": not (tool.read_only or tool.is_procedure)}
            for tool in self.tools.values()
        )
        system = _SYSTEM.format(
            policy=self.policy,
            tools="\n".join(map(canonical, tools)),
            facts=self.facts or _NO_FACTS,
        )
        prompt: list[BaseMessage] = [SystemMessage(system), HumanMessage(question)]
        for _ in range(2):
            answer = await ask(self.model, prompt, self.timeout)
            text = words_of(answer, is_conversation=False)
            try:
                filled = form.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
                check(filled)
            except ValueError as error:
                cause = explain(error) if isinstance(error, ValidationError) else str(error)
                prompt += [answer, HumanMessage(f"That can't be used: {cause}. Write it again.")]
            else:
                return filled
        raise Unscored(f"the model's answer can't be used: {clip(cause, 200)}")


def _scenario(number: int, clause: str, side: str, test: _Test) -> Json:
    writes = [{write.tool: write.args} if write.args else write.tool for write in test.writes]
    return {
        "name": f"{number} {side}, {test.name}",
        "draft": True,
        "clause": clause,
        "tags": [side],
        "user": test.user,
        "customer": {"goal": test.goal} | ({"knows": test.knows} if test.knows else {}),
        **({"staff": test.staff} if test.staff else {}),
        "end": {"writes": writes or "none"},
    }
