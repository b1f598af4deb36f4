"""Play a recorded run through the real graph, and note what became of each call and reply."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage

from benchmarks.retail.runs import Call, Data, Line, Reply, Run, Said
from examples.retail.desk import build_agent
from examples.retail.shop import Shop
from surefoot import Agent, Step, Turn
from surefoot.evaluation.judge.dossier import false_claims
from surefoot.testing import ScriptedModel

SESSION = "playback"
GO_ON = "Please go on."
"""Sent when the graph has ended a turn and the recorded model has more to do in it."""
_PATIENCE = 3


@dataclass
class Played:
    shop: Any
    """The backend that the run was played on, as the run left it."""
    steps: list[Step] = field(default_factory=list)
    asked: list[Call] = field(default_factory=list)
    """The writes whose confirmation was shown."""
    stopped: dict[Call, str] = field(default_factory=dict)
    """The calls that were refused with no confirmation shown, and the code of each refusal."""
    faults: dict[Reply, list[Any]] = field(default_factory=dict)
    """Every reply that the graph checked, with those of its claims that did not hold."""
    after_handoff: list[Call] = field(default_factory=list)
    """The writes that were reached only because the harness took the session back from staff."""
    nudges: int = 0
    prompts: list[tuple[list[BaseMessage], Line | None]] = field(default_factory=list)
    """Each prompt, with the recorded line that answered it."""
    yeses: dict[Said, bool] = field(default_factory=dict)
    """With `type_yes`: whether each "yes…" before a right write was taken at once."""


async def play(
    run: Run,
    data: Data,
    *,
    db: Any = ":memory:",
    session: str = SESSION,
    build: Callable[..., Agent] = build_agent,
    **options: Any,
) -> Played:
    """Play one run on a fresh shop. `options` go to `build`: `tools`, or any of `Agent`'s."""
    options = {"instructions": data.policy, "db": db} | options
    return await play_on(Shop(data.records), run, build, session=session, **options)


async def play_on(
    shop: Any,
    run: Run,
    build: Callable[..., Agent],
    *,
    session: str = SESSION,
    type_yes: bool = False,
    **options: Any,
) -> Played:
    """Play one run through the agent that `build(shop, model=..., **options)` returns.

    With `type_yes`, a write that followed a "yes…" in the recording is answered with those words.
    """
    played = Played(shop)
    playback = _Playback(run, session, played, type_yes)
    model = ScriptedModel([playback.answer], repeat=True)
    async with build(shop, **{"model": model} | options) as agent:
        agent.watch(playback.note)
        if await playback.drive(agent):
            played.steps = await agent.history(session)
    checks = zip(playback.replies, _checks(played.steps), strict=True)
    played.faults = {reply: faults for reply, faults in checks if faults is not None}
    return played


class _Playback:
    """One place in the script, shared by the model's side and the customer's."""

    def __init__(self, run: Run, session: str, played: Played, type_yes: bool) -> None:
        self._user_id, self._session, self._played = run.user_id, session, played
        self._script: deque[Line] = deque(run.script)
        self._proposed: dict[str, Call] = {}
        self._given: dict[str, Call] = {}
        self._handed_back, self._types_yes = False, type_yes
        self._last_said: Said | None = None
        self._repeating: list[Any] = []
        self.replies: list[Reply] = []

    def answer(self, prompt: list[BaseMessage]) -> Any:
        """The model's next recorded message. It has none for a rewrite, or out of its turn."""
        if self._repeating and self._last_said and prompt[-1].text == self._last_said.text:
            self._played.prompts.append((prompt, None))
            return self._repeating
        is_rewrite = prompt[-1].type == "human" and prompt[-1].text.startswith("Note from the desk")
        if is_rewrite or not self._script or isinstance(line := self._script[0], Said):
            self._played.prompts.append((prompt, None))
            return ""
        self._played.prompts.append((prompt, self._script.popleft()))
        if isinstance(line, Reply):
            self.replies.append(line)
            return line.text
        self._given = {f"call_{len(self._played.prompts)}_{at}": c for at, c in enumerate(line)}
        return [{"name": c.name, "args": c.args, "id": id} for id, c in self._given.items()]

    def note(self, session: str, step: Step) -> None:
        """Follow each recorded call by the id that the desk gives it."""
        for item in step.shown:
            for made, id in zip((item.answer or {}).get("calls", ()), item.call_ids, strict=True):
                if call := self._given.get(made["id"]):
                    self._proposed[id] = call
            seen = item.observation
            call = seen and self._proposed.pop(seen.call_id, None)
            if seen and call and seen.outcome.status in ("refused", "invalid"):
                self._played.stopped[call] = seen.outcome.code

    async def drive(self, agent: Agent) -> int:
        """Play the customer to the end of the script, and return how many messages were sent."""
        sent = idle = 0
        while self._script and idle < _PATIENCE:
            left, text = len(self._script), GO_ON
            if isinstance(line := self._script[0], Said):
                text, self._last_said = line.text, line
                self._script.popleft()
            else:
                self._played.nudges += 1
            await self._finish(agent, await agent.send(self._session, text, user_id=self._user_id))
            sent, idle = sent + 1, 0 if len(self._script) < left else idle + 1
        return sent

    async def _finish(self, agent: Agent, turn: Turn) -> None:
        played = self._played
        while turn.pending and turn.pending.kind == "confirm":
            waiting = [c for c in (await agent.state(self._session)).calls if c.asked]
            calls = [self._proposed.pop(c.id) for c in waiting if c.id in self._proposed]
            played.asked += calls
            played.after_handoff += calls if self._handed_back else []
            if self._is_answered_by_yes(calls):
                turn = await self._type_yes(agent, calls)
            else:
                turn = await agent.confirm(self._session, turn.pending.id, user_id=self._user_id)
        if self._proposed:  # dropped unseen, as by a handoff: they are proposed again
            self._script.appendleft(tuple(self._proposed.values()))
            self._proposed = {}
        if turn.pending and turn.pending.kind == "handoff" and self._script:
            await agent.hand_back(self._session, by="playback")
            self._handed_back = True

    def _is_answered_by_yes(self, calls: list[Call]) -> bool:
        said = self._last_said
        is_yes = said and said not in self._played.yeses and re.match(r"\W*yes\b", said.text, re.I)
        return bool(self._types_yes and is_yes and calls and not any(c.failed for c in calls))

    async def _type_yes(self, agent: Agent, calls: list[Call]) -> Turn:
        said = self._last_said
        self._repeating = [{"name": call.name, "args": call.args, "id": None} for call in calls]
        turn = await agent.send(self._session, said.text, user_id=self._user_id)
        self._repeating, self._played.yeses[said] = [], bool(turn.receipts)
        return turn


def _checks(steps: list[Step]) -> Iterator[list[Any] | None]:
    """For each reply that the model worded, its false claims, or `None` if it was not checked."""
    worded = [
        at
        for at, step in enumerate(steps)
        if step.node == "plan"
        and any(e.kind == "model" and _is_reply(e.output) for e in step.exchanges)
    ]
    for start, end in zip(worded, [*worded[1:], len(steps)], strict=False):
        step = next((s for s in steps[start:end] if s.decision.reason.startswith("reply_")), None)
        said = next(e.output for e in steps[start].exchanges if e.kind == "model")
        if why := said.get("unfinished"):
            yield [{"kind": "unfinished", "text": "", "why": why}]
        else:
            yield None if step is None else false_claims(step)


def _is_reply(answer: Any) -> bool:
    return bool(answer.get("text") or answer.get("unfinished")) and not answer.get("calls")
