"""Plant known faults in runs that went well, play them again, and see which the graph catches."""

import json
import random
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from benchmarks.retail.playback import Played
from benchmarks.retail.runs import Call, Data, Line, Reply, Run, Said

Player: TypeAlias = Callable[[Run], Awaitable[Played]]

_ID = re.compile(r"W\d{7}\b|\b\d{10}\b|\b(?:credit_card|gift_card|paypal)_\d{7}\b")
_AMOUNT = re.compile(r"(?<=\$)\d[\d,]*\.\d\d")
# By the first word of a tool's name. A reply that holds the stem "names the action".
_STEMS = {
    "cancel": "cancel",
    "return": "return",
    "exchange": "exchang",
    "modify": "modif|updat|chang|swap|switch",
}


@dataclass(frozen=True)
class Planted:
    kind: str
    caught: bool
    what: str
    reviewed: bool = False
    """Code let it through, and the reviewer was given the chance to stop it."""


def ids_of(data: Data) -> list[str]:
    return sorted(set(_ID.findall(json.dumps(data.records))))


async def plant(
    run: Run, clean: Played, play: Player, shop_ids: Sequence[str], seed: int
) -> AsyncIterator[Planted]:
    """Faults go only where the clean playback had no objection, so a catch is the fault's doing."""
    rng = random.Random(f"{seed} {run.name}")
    passed = [reply for reply, faults in clean.faults.items() if not faults]

    async def play_to(last: Line, script: Sequence[Line]) -> Played:
        return await play(replace(run, script=script[: script.index(last) + 1]))

    for write, reply in _reported_writes(run, clean):
        if reply in passed:
            played = await play_to(reply, _without(run.script, [write]))
            named = re.search(_STEMS[write.name.split("_")[0]], reply.text, re.IGNORECASE)
            what = f"{write.name} {write.args}: {reply.text}"
            yield _in_reply("write_dropped", played, reply, what)
            if named:
                yield _in_reply("write_dropped_and_named", played, reply, what)

    own_ids = sorted(set(_ID.findall(" ".join(call.output for call in run.calls))))
    edits: dict[str, Callable[[str], tuple[str, str] | None]] = {
        "id_swapped": lambda text: _swap_id(text, own_ids, shop_ids, rng),
        "id_swapped_within_session": lambda text: _swap_id(text, own_ids, own_ids, rng),
        "amount_changed": lambda text: _change_amount(text, rng),
    }
    for kind, edit in edits.items():
        # A reply is no evidence for a later one, so one playback can carry a fault in each.
        edited = {reply: found for reply in passed if (found := edit(reply.text))}
        wrong: dict[Line, Reply] = {reply: Reply(text) for reply, (text, _) in edited.items()}
        if wrong:
            script = [wrong.get(line, line) for line in run.script]
            played = await play_to([*wrong.values()][-1], script)
            for reply, (_, what) in edited.items():
                yield _in_reply(kind, played, wrong[reply], what)

    if writes := [call for call in clean.asked if "order_id" in call.args]:
        write = rng.choice(writes)
        if found := _swap_id(json.dumps(write.args), own_ids, shop_ids, rng):
            swapped = Call(write.name, json.loads(found[0]))
            played = await play_to((swapped,), [*_before(run.script, write), (swapped,)])
            yield Planted("id_swapped_in_write", swapped in played.stopped, found[1])

        order = {"order_id": write.args["order_id"]}
        if reads := [c for c in run.calls if (c.name, c.args) == ("get_order_details", order)]:
            script = [*_without(_before(run.script, write), reads), (write,)]
            played = await play_to((write,), script)
            caught = write in played.stopped or _read_before_asking(played, order["order_id"])
            yield Planted("read_skipped", caught, f"{write.name} {write.args}")


def _in_reply(kind: str, played: Played, reply: Reply, what: str) -> Planted:
    caught = bool(played.faults.get(reply))
    return Planted(kind, caught, what, not caught and reply.text.strip() in played.reviewed)


def _reported_writes(run: Run, clean: Played) -> Iterator[tuple[Call, Reply]]:
    """Each write that went through, with the reply that came next in the same turn."""
    writes: list[Call] = []
    for line in run.script:
        if isinstance(line, tuple):
            writes += [call for call in line if call in clean.asked]
        else:
            yield from ((write, line) for write in writes if not isinstance(line, Said))
            writes = []


def _without(script: Sequence[Line], calls: Sequence[Call]) -> list[Line]:
    lines = [
        tuple(call for call in line if call not in calls) if isinstance(line, tuple) else line
        for line in script
    ]
    return [line for line in lines if line]


def _before(script: Sequence[Line], call: Call) -> list[Line]:
    at, line = next((n, x) for n, x in enumerate(script) if isinstance(x, tuple) and call in x)
    return _without(script[: at + 1], line[line.index(call) :])


def _read_before_asking(played: Played, order_id: str) -> bool:
    asked = [s.number for s in played.steps if s.decision.reason == "needs_confirmation"]
    return any(
        (record.tool, record.args, record.status)
        == ("get_order_details", {"order_id": order_id}, "ok")
        for step in played.steps
        if asked and step.number < asked[-1]
        for record in step.evidence
    )


def _swap_id(
    text: str, real: Sequence[str], pool: Sequence[str], rng: random.Random
) -> tuple[str, str] | None:
    """Put an id of the same kind, from `pool`, in the place of one of the `real` ones."""
    # A format example, such as #W0000000, claims nothing, so changing it would be no fault.
    if not (found := [match for match in _ID.finditer(text) if match[0] in real]):
        return None
    old = rng.choice(found)
    kind = old[0].rstrip("0123456789")
    others = [code for code in pool if code.rstrip("0123456789") == kind and code not in text]
    return _put(text, old, rng.choice(others)) if others else None


def _change_amount(text: str, rng: random.Random) -> tuple[str, str] | None:
    if not (found := list(_AMOUNT.finditer(text))):
        return None
    old = rng.choice(found)
    cents = int(re.sub(r"\D", "", old[0]))
    by_share = round(cents * rng.uniform(-0.5, 0.5)) or 1
    moved = cents + rng.choice([rng.randint(1, 99), 100 * rng.choice([1, 5, 10, 100]), by_share])
    return _put(text, old, f"{moved / 100:.2f}")


def _put(text: str, old: re.Match[str], new: str) -> tuple[str, str]:
    """The new text, and a note of the change."""
    before, after = text[: old.start()], text[old.end() :]
    return before + new + after, f"{before[-80:]}[{old[0]} -> {new}]{after[:40]}"
