"""A recorded session as a scenario that runs offline."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

import yaml

from surefoot.agent import Agent
from surefoot.checkpoints.journal import Exchange, RecordedTurn
from surefoot.errors import SurefootError
from surefoot.evaluation.disguise import Disguise
from surefoot.evaluation.scenario.stubs import MODEL_CALLS, written
from surefoot.jsonable import Json, canonical, leaves
from surefoot.replay.recording import Recording
from surefoot.state import COMPLETED
from surefoot.tools.registry import Registry
from surefoot.tools.slots import Parameter

_HOUR = 3600
# The keys that hold what people or tools said. The rest are names and codes, and must not change.
_CONTENT = (
    *("customer", "staff_says", "says", "calls", "args", "result", "message"),
    *("options", "refusal", "reviews", "quote", "text", "slots", "also", "readings", "call"),
    *("context", "notify", "logs_in", "reason", "clause", "alternative"),
)
_HEADING = (
    "# Personal details were replaced where they could be found. Read this before sharing it.\n"
)


async def export(agent: Agent, session: str, also_hide: Iterable[str] = ()) -> str:
    """The session as the YAML of a scenario, with personal details replaced."""
    recording = await Recording.load(agent._worker, session)
    turns = list(takewhile(_can_be_written, recording.turns))
    if not turns:
        raise SurefootError(f"session {session!r} has no turn that a scenario can express")
    exchanges = [e for turn in turns for step in turn.steps for e in step.exchanges]
    steps = [line for pair in pairwise([turns[0], *turns]) for line in _lines(*pair)]
    stubs = as_stubs(exchanges)
    user = recording.session.user_id
    disguise = _disguise_for(exchanges, agent._worker.services.tools, user)
    for text in also_hide:
        disguise.hide(text)
    disguise.hide(user, "customer")
    for login in filter(None, (turn.event.user_id for turn in turns)):
        disguise.hide(login, "member")
    for item in (*steps, *stubs):
        disguise.search([item[key] for key in _CONTENT if key in item and key != "calls"])

    def hidden(items: Sequence[Json]) -> list[Json]:
        return [{k: disguise.apply(v) if k in _CONTENT else v for k, v in i.items()} for i in items]

    scenario = {
        "user": disguise.apply(user),
        "today": turns[0].event.at.astimezone().date(),
        "offline": True,
        "steps": hidden(steps),
        "stubs": hidden(stubs),
    }
    note = "" if turns == recording.turns else "# It stops before a turn that it can't express.\n"
    return _HEADING + note + as_yaml(scenario)


def as_yaml(scenario: Json) -> str:
    return yaml.dump(scenario, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _can_be_written(turn: RecordedTurn) -> bool:
    entries = [e.output for step in turn.steps for e in step.exchanges if e.kind == "ledger"]
    is_plain = all(entry.get("state") != "started" for entry in entries)
    event = turn.event
    is_late = event.kind == "late" and not _completes(turn)
    is_the_channels = event.is_early or event.kind == "undelivered"
    return is_plain and not (is_late or is_the_channels or event.gave_up or _needs_more(turn))


def _completes(turn: RecordedTurn) -> bool:
    """Whether the backend ended a write that was under way, with no words of its own."""
    outcome, read = turn.event.outcome, turn.steps[0].decision.reason
    return outcome is not None and not outcome.message and read in (COMPLETED, "did_not_happen")


def _needs_more(turn: RecordedTurn) -> bool:
    """A scenario has one colleague, who answers plainly, and no way to leave a handoff."""
    event, pending = turn.event, turn.reply.pending
    if event.kind == "take_over" or any(s.decision.reason == "tool_disabled" for s in turn.steps):
        return True  # Nor can it take over, or switch a tool off.
    if event.kind == "reply" and not (pending and pending.kind == "handoff"):
        return event.expects_answer not in (None, any(mark in event.text for mark in "?？"))
    is_worded = event.kind == "review" and bool(event.args or event.text)
    return is_worded or turn.steps[0].decision.reason in ("approved_in_part", "left_handoff")


def _lines(before: RecordedTurn, turn: RecordedTurn) -> list[Json]:
    event, reply = turn.event, turn.reply
    gap = (event.at - before.event.at).total_seconds()
    wait = {"wait": f"{round(gap / _HOUR + 0.5)} hours"}
    stand_ins = [f"https://example.com/{number}" for number, _ in enumerate(event.attachments)]
    links = {"attachments": stand_ins} if stand_ins else {}
    act: Json = {
        "message": {"customer": event.text}
        | ({"context": event.context} if event.context else {})
        | links,
        "confirm": {"press": "confirm"},
        "decline": {"press": "decline"},
        "review": {"staff": "approve" if event.verdict else "reject"},
        "settle": {"staff": "happened" if event.verdict else "did not happen"},
        "hand_back": {"staff": "hand back"},
        "reply": {"staff_says": event.text},
        "expire": wait,
        "notify": {"notify": event.text},
        "identify": {"logs_in": event.user_id},
        "late": {"completes": "ok" if reply.receipts else "failed"},
    }[event.kind]
    tools = [e for step in turn.steps for e in step.exchanges if e.kind == "tool"]
    expected = {
        "calls": [{call.name: call.input} for call in tools] or "none",
        "pause": reply.pending and reply.pending.kind,
        "status": reply.status,
        "says": [line for line in reply.text.splitlines() if line.strip()],
    }
    line = act | {key: value for key, value in expected.items() if value}
    return [wait, line] if gap > _HOUR and act is not wait else [line]


def as_stubs(exchanges: Sequence[Exchange]) -> list[Json]:
    """In order. A question that always got the same answer needs it only once."""
    answers: dict[tuple[str, str], set[str]] = {}
    for exchange in exchanges:
        answers.setdefault((exchange.kind, exchange.name), set()).add(canonical(exchange.output))
    stubs: list[Json] = []
    for exchange in exchanges:
        is_constant = len(answers[exchange.kind, exchange.name]) == 1
        if exchange.kind == "ledger" or (exchange.kind == "experience" and is_constant):
            continue
        # A provider's extras and an exception's message can speak of the customer in any form.
        reasoning = ("message", "blocks", "extras") if exchange.kind == "model" else ()
        stub = _without(written(exchange), *reasoning, "detail", "error")
        if "refusal" in stub:
            stub["refusal"] = _without(stub["refusal"], "detail")
        if exchange.kind in MODEL_CALLS and "error" in exchange.output:
            stub["error"] = "the provider failed"
        if not is_constant or exchange.kind == "model" or stub not in stubs:
            stubs.append(stub)
    return stubs


def _without(fields: dict[str, Json], *keys: str) -> dict[str, Json]:
    return {key: value for key, value in fields.items() if key not in keys}


def _disguise_for(exchanges: Sequence[Exchange], tools: Registry, user: str) -> Disguise:
    """A tool's types say which of its arguments are ids, and which are the customer's own."""
    given = [
        (parameter, held)
        for exchange in exchanges
        if exchange.name in tools
        for name, held in written(exchange).get("args", {}).items()
        if (parameter := tools[exchange.name].parameters.get(name))
    ]
    ids = {str(id_) for parameter, held in given if _is_code(parameter) for id_ in leaves(held)}
    disguise = Disguise(keep=ids - {user})
    for parameter, held in given:
        if parameter.kind == "object":
            disguise.search(held, is_a_person=True)
        elif parameter.kind in ("text", "email", "phone"):
            for value in filter(None, leaves(held)):
                disguise.hide(str(value), field=parameter.name)
    return disguise


def _is_code(parameter: Parameter) -> bool:
    """A customer's own choices count as ids too, but they may be such things as saved addresses."""
    is_own_choice = callable(parameter.slot.choices) and parameter.slot.pattern is None
    return parameter.is_id and (not is_own_choice or parameter.name.endswith(("_id", "_ids")))
