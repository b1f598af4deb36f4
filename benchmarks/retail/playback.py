"""Play a recorded run through the real graph, and note what became of each call and reply."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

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
    shop: Any, run: Run, build: Callable[..., Agent], *, session: str = SESSION, **options: Any
) -> Played:
    """Play one run through the agent that `build(shop, model=..., **options)` returns."""
    played = Played(shop)
    playback = _Playback(run, session, played)
    model = ScriptedModel([playback.answer], repeat=True)
    async with build(shop, **{"model": model} | options) as agent:
        if await playback.drive(agent):
            played.steps = await agent.history(session)
    checks = zip(playback.replies, _checks(played.steps), strict=True)
    played.faults = {reply: faults for reply, faults in checks if faults is not None}
    return played


class _Playback:
    """One place in the script, shared by the model's side and the customer's."""

    def __init__(self, run: Run, session: str, played: Played) -> None:
        self._user_id, self._session, self._played = run.user_id, session, played
        self._script: deque[Line] = deque(run.script)
        self._proposed: dict[str, Call] = {}
        self._handed_back = False
        self.replies: list[Reply] = []

    def answer(self, prompt: list[BaseMessage]) -> Any:
        """The model's next recorded message. It has none for a rewrite, or out of its turn."""
        is_rewrite = prompt[-1].type == "human" and prompt[-1].text.startswith("Note from the desk")
        if is_rewrite or not self._script or isinstance(line := self._script[0], Said):
            return ""
        self._script.popleft()
        if isinstance(line, Reply):
            self.replies.append(line)
            return line.text
        # The graph numbers a model's calls by round and position.
        number = sum(bool(m.tool_calls) for m in prompt if isinstance(m, AIMessage))
        self._proposed |= {f"model.{number}.{at}": call for at, call in enumerate(line)}
        return [{"name": call.name, "args": call.args, "id": None} for call in line]

    async def drive(self, agent: Agent) -> int:
        """Play the customer to the end of the script, and return how many messages were sent."""
        sent = idle = 0
        while self._script and idle < _PATIENCE:
            left, text = len(self._script), GO_ON
            if isinstance(line := self._script[0], Said):
                text = line.text
                self._script.popleft()
            else:
                self._played.nudges += 1
            await self._finish(agent, await agent.send(self._session, text, user_id=self._user_id))
            sent, idle = sent + 1, 0 if len(self._script) < left else idle + 1
        return sent

    async def _finish(self, agent: Agent, turn: Turn) -> None:
        played = self._played
        while turn.pending and turn.pending.kind == "confirm":
            call = self._proposed.pop((await agent.state(self._session)).calls[0].id, None)
            played.asked += [call] if call else []
            played.after_handoff += [call] if call and self._handed_back else []
            turn = await agent.confirm(self._session, turn.pending.id, user_id=self._user_id)
        if self._proposed:
            for seen in (await agent.state(self._session)).observations:
                call = self._proposed.pop(seen.call_id, None)
                if call and seen.outcome.status in ("refused", "invalid"):
                    played.stopped[call] = seen.outcome.code
        if self._proposed:  # dropped unseen, as by a handoff: they are proposed again
            self._script.appendleft(tuple(self._proposed.values()))
            self._proposed = {}
        if turn.pending and turn.pending.kind == "handoff" and self._script:
            await agent.hand_back(self._session, by="playback")
            self._handed_back = True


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
        yield None if step is None else false_claims(step)


def _is_reply(answer: Any) -> bool:
    return bool(answer.get("text")) and not answer.get("calls")
