"""Reading a message with no model: as an answer, as new requests, or as a follow-up."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import get_args

from surefoot.local.fast_path import FastPath
from surefoot.local.follow_ups import FollowUpReader
from surefoot.local.left_overs import LeftOvers
from surefoot.local.values import Found, is_person, names_a_part_of_the_day, read_values
from surefoot.local.values.message import CLAUSE_END
from surefoot.local.values.text_kinds import takes_prose
from surefoot.local.values_in_view import ValueScene
from surefoot.policies.repeats import same_values
from surefoot.state import UNSURE, Act, Args, Question, Reading
from surefoot.text.acts import Cues, read_act
from surefoot.text.consent import read_consent
from surefoot.text.folding import collapsed
from surefoot.tools.contract import Contract
from surefoot.tools.slots import Parameter, Slot

_CERTAIN = 0.8
_PICK = Parameter.of("request", str)


class LocalReader(ValueScene):
    async def read(self, text: str) -> Reading:
        """The message as small talk, as a pick from a list, or as requests and values."""
        if act := self.act_in(text):
            return await self._weigh_act(text, act) if self._is_idle else Reading(act=act)
        if self.answers_model or self.is_planners_write:
            return UNSURE.but(ranked=await self._ranking(text))
        if picked := await self.pick(text):
            return picked
        requests = await self._requests(text)
        reading = await self._requests_and_values(text, requests)
        if requests[0].is_partly_read:
            return reading.but(is_partly_read=True, is_unsure=True)
        gives_up = not self._has_planner and self._gives_up(text, reading)
        return Reading(act="cancel") if gives_up else reading

    async def pick(self, text: str) -> Reading | None:
        """The answer to "which do you mean?" or "which is that for?", if the text is one."""
        if self.asked and self.asked.kind == "intent":
            return await self._pick_request(text, self.asked)
        if self.asked and self.asked.unplaced:
            return await self._pick_slot(text, self.asked)
        return None

    async def values(
        self, contract: Contract, text: str, filled: Args, asked: str | None = None
    ) -> Reading:
        """The text as values for a tool. It is unsure if the text holds anything else."""
        found = await self.values_in(contract, text, filled, asked)
        return found.as_reading(contract.name).but(is_unsure=not found.is_bare)

    def is_value(self, text: str, topic: str) -> bool:
        """A complaint may be the reason that was asked for, and "good morning" a time of day."""
        if topic in get_args(Act):
            return names_a_part_of_the_day(text, self.languages)
        slots = self.in_hand.parameters if self.in_hand else {}
        asked = slots.get(self.asked.slot or "") if self.asked else None
        return topic == "complains" and asked is not None and takes_prose(asked)

    @property
    def _is_idle(self) -> bool:
        """Nothing stands that a "cancel" or a "why?" could be about."""
        state, asked = self.state, self.asked
        is_asking = asked is not None and (asked.kind != "open" or asked.offers_person)
        return not (is_asking or state.is_busy or state.queued or state.cases or state.setback)

    async def _requests_and_values(self, text: str, parts: list[Reading]) -> Reading:
        """The message's requests and values."""
        question = self.asked
        readings, unread = _set_apart(parts)
        sure = [reading for reading in readings if reading.intent]
        cues = self.cues(text)
        if contract := self.in_hand:
            answer = await self._as_answer(contract, text, question, readings, cues)
            if answer:
                return answer
            # Amid another request, "do I get my money back?" is a question and asks for no refund.
            is_query = cues.question and not (cues.request or cues.replaces or cues.adds)
            if is_query and len(readings) == 1 and readings[0].intent in self.services.writes:
                return readings[0].but(intent=None)
        elif len(readings) == 1 and not self._has_planner:
            follow_ups = FollowUpReader(self.state, self.run, self._intents)
            if followed := await follow_ups.read(readings[0], cues):
                return followed
        if not sure:
            return readings[0]
        sure = await self._sharing_a_verb(await self._with_their_values(sure))
        requests = [await self._with_slots(reading, question) for reading in sure]
        first, *later = self._lists_merged(requests)
        if self._has_planner:
            path = FastPath(self.state, self.run, self._intents)
            is_read = not any(r.is_unsure for r in requests) and await path.covers(text, requests)
            return first.but(also=later, is_unsure=not is_read)
        left_overs = LeftOvers(self.state, self.run, self._intents)
        unread, has_strays = await left_overs.weigh(unread, requests)
        also = [*later, *unread[:1]]
        is_unsure = has_strays or any(reading.is_unsure for reading in requests)
        return first.but(also=also, is_unsure=is_unsure)

    async def _ranking(self, text: str) -> list[tuple[str, float]]:
        """How likely each intent is, if the message holds just one request."""
        first, *later = await self._requests(text)
        return [] if later or first.also else first.ranked

    async def _weigh_act(self, text: str, act: Act) -> Reading:
        """A tool of the agent's own for "hello" or "cancel" goes before the built-in answer."""
        first = (await self._requests(text))[0]
        if first.intent and act != "person" and act in self._acts_of(first.intent):
            return (await self._with_slots(first.but(also=[]))).but(is_unsure=False)
        return Reading(act=act, ranked=first.ranked)

    async def _pick_request(self, text: str, question: Question) -> Reading | None:
        """The answer to "which do you mean?". Values come from the message that raised it."""
        offered = [intent for intent in question.choices if intent in self.tools]
        picked = await self._picked(text, question, offered)
        if len(offered) == 1 and read_consent(text, self.languages).verdict == "yes":
            picked = offered[0]
        if picked is None:
            return None
        reading = await self._with_slots(Reading(intent=picked, text=self.state.request.text))
        return reading.but(is_unsure=False)

    async def _pick_slot(self, text: str, question: Question) -> Reading | None:
        """The answer to "which is that for?". The value is the one that raised it, or a new one."""
        if (contract := self.in_hand) is None:
            return None
        offered = [slot for slot in question.choices if slot in contract.parameters]
        if (slot := await self._picked(text, question, offered)) is None:
            return None
        filled = self.state.request.values
        found = await self.values_in(contract, text, filled, slot)
        is_position = found.is_bare or len(text.strip()) == 1
        if is_position or not (found.values or found.problems):
            found = await self.values_in(contract, question.unplaced, filled, slot)
        return found.as_reading(contract.name)

    async def _picked(self, text: str, question: Question, offered: list[str]) -> str | None:
        """Which of the question's choices the text names, by its key, its place or its words."""
        picked = text.strip()
        if picked not in offered and len(offered) > 1:
            read = partial(
                read_values,
                text,
                [replace(_PICK, kind="id", slot=Slot(choices=question.choices))],
                languages=self.languages,
                now=self.services.local_time(self.state),
                asked=_PICK.name,
                choices={_PICK.name: question.choices},
                shown=offered,
            )
            picked = (await self.run.in_thread(read)).values.get(_PICK.name, "")
        return picked if picked in offered else None

    async def mends(self, text: str) -> bool:
        """Whether a no is about one value, as "no olives" and "no, the address is wrong" are."""
        if (contract := self.in_hand) is None:
            return False
        filled = self.state.request.values
        found = await self.values_in(contract, text, filled, asks_host=False)
        if any(problem.code == "withdrawn" for problem in found.problems):
            return True
        edits = any(contract.parameters[slot].many for slot in found.values)
        return found.is_bare and (edits or not same_values(contract, filled, filled | found.values))

    def _gives_up(self, text: str, reading: Reading) -> bool:
        """Whether it opens with "forget it", and what follows is only the customer's reason."""
        opening, *rest = CLAUSE_END.split(text, maxsplit=1)
        contract = self.in_hand
        if not (rest and contract) or reading.problems or reading.also:
            return False
        gives_more = reading.intent not in (None, contract.name) or not all(
            self.asked and slot == self.asked.slot and contract.parameters[slot].kind == "text"
            for slot in reading.slots
        )
        asks_again = reading.intent and not reading.slots and self.cues(rest[0]).request
        return not (gives_more or asks_again) and read_act(opening, self.languages) == "cancel"

    def _lists_merged(self, requests: list[Reading]) -> list[Reading]:
        """For a tool that takes a list of ids, "A and B" is one request."""
        merged = requests[:1]
        for more in requests[1:]:
            last = merged[-1]
            parameters = self.tools[more.intent or ""].parameters
            lists = {
                name: [*dict.fromkeys([*last.slots[name], *more.slots[name]])]
                for name in (more.slots if last.intent == more.intent else ())
                if name in last.slots and parameters[name].many and parameters[name].kind == "id"
            }
            if lists and last.slots | lists == more.slots | lists and not more.problems:
                merged[-1] = last.but(slots=last.slots | lists, text=last.text + more.text)
            else:
                merged.append(more)
        return merged

    def _acts_of(self, intent: str) -> Iterator[Act | None]:
        """The small talk that a tool's name or one of its examples is."""
        phrases = [*intent.split("_"), *self.tools[intent].examples]
        return (read_act(phrase, self.languages) for phrase in phrases)

    async def _with_their_values(self, readings: list[Reading]) -> list[Reading]:
        """A clause of bare values, such as "savings account", belongs to the request before it."""
        joined = readings[:1]
        for reading in readings[1:]:
            last, cues = joined[-1], self.cues(reading.text)
            contract = self.tools[last.intent or ""]
            found = await self.values_in(contract, reading.text, {}, asks_host=False)
            is_own = found.is_bare and found.values and not found.values.keys() & _records(contract)
            if is_own and reading.intent != last.intent and not (cues.question or cues.request):
                joined[-1] = last.but(text=last.text + reading.text)
            else:
                joined.append(reading)
        return joined

    async def _sharing_a_verb(self, readings: list[Reading]) -> list[Reading]:
        """Where the verb comes last, as in "A和B都取消", a bare id takes the next intent."""
        *earlier, last = readings
        contract, shared = self.tools[last.intent or ""], [last]
        while earlier and not self.cues(earlier[-1].text).question:
            found = await self.values_in(contract, earlier[-1].text, {})
            if not (found.is_bare and found.values):
                break
            own = await self.values_in(contract, last.text, {})
            if not found.values.keys() <= own.values.keys():
                break
            shared.insert(0, last.but(text=earlier.pop().text))
        return [*earlier, *shared]

    async def _as_answer(
        self,
        contract: Contract,
        text: str,
        question: Question | None,
        readings: list[Reading],
        cues: Cues,
    ) -> Reading | None:
        """The message as values for the request in hand, unless it is plainly another request."""
        first, *later = readings
        others = [reading for reading in later if reading.intent not in (None, contract.name)]
        slot = question.slot if question and question.slot in contract.parameters else None
        takes_anything = slot is not None and contract.parameters[slot].kind == "text"
        is_request = first.intent is not None and (cues.request or cues.question)
        if takes_anything and not others and (cues.shrugs or cues.question or is_request):
            slot = None
        part = first.text if others else text
        filled = self.state.request.values
        shown = list(question.choices) if question and slot else []
        found = await self.values_in(contract, part, filled, slot, shown)
        if not (found.values or found.problems):
            return None
        only_wonders = cues.question and not (cues.request or cues.replaces)
        # "Would 2pm work?" offers another value, and "will it come by Friday?" does not.
        offers = found.stands_alone and bool(
            found.values.keys() & filled.keys() - _records(contract)
        )
        if first.intent is None and slot is None and only_wonders and not offers:
            return None
        if first.intent not in (None, contract.name) and await self._is_another_request(
            contract, first, slot, found, cues
        ):
            return None
        also = [await self._with_slots(reading) for reading in others]
        is_bare = not also and (found.is_bare or (takes_anything and slot in found.values))
        is_unsure = found.is_unsure or (self._has_planner and not is_bare)
        return found.as_reading(contract.name).but(also=also, is_unsure=is_unsure)

    async def _is_another_request(
        self, contract: Contract, request: Reading, slot: str | None, found: Found, cues: Cues
    ) -> bool:
        """Whether a message with values for the request in hand is, after all, for another tool."""
        is_certain, is_put_so = request.confidence >= _CERTAIN, cues.request or cues.question
        withdrawn = {problem.slot for problem in found.problems if problem.code == "withdrawn"}
        if withdrawn and not (is_put_so and withdrawn & _records(contract)):
            return False
        if is_certain and found.is_unsure and found.is_bare and request.text.isalpha():
            return True  # A lone word that is plainly a request is no town.
        if slot and (asked := contract.parameters[slot]).kind == "text":
            # A lone word with no capital, such as "balance", is no name if it is plainly a request.
            is_a_word = request.text.islower() and not found.rest.strip()
            return is_put_so or (is_certain and is_a_word and is_person(asked))
        # The classifier takes "last month's" for a lookup, though it answers the question.
        # So too "改成 50" for a change of address, though it holds nothing but a new amount.
        touched = {*found.values, *(problem.slot for problem in found.problems)}
        mends = (cues.replaces or cues.faults) and bool(touched & self.state.request.values.keys())
        is_plain = found.is_bare or (found.stands_alone and not is_put_so)
        if is_plain and touched & self.state.request.values.keys() - _records(contract):
            return False
        if (slot in touched or mends) and found.is_bare and not cues.question:
            return False
        if is_put_so or not is_certain or touched & _records(contract):
            return is_put_so or is_certain
        # A day or a medicine may be what it went by, so the other words must say the same.
        is_a_phrase = len(found.rest.strip()) > 1
        return is_a_phrase and (await self._requests(found.rest))[0].intent == request.intent

    async def _with_slots(self, reading: Reading, question: Question | None = None) -> Reading:
        contract = self.tools[reading.intent or ""]
        # "Cancel the first one" points into the list on the screen, whichever request showed it.
        is_listed = question and question.slot in contract.choices.keys() & _records(contract)
        shown = list(question.choices) if question and is_listed else []
        slot = question.slot if question and shown else None
        found = await self.values_in(contract, reading.text, {}, slot, shown)
        slots = dict(found.values)
        if not found.problems and self.cues(reading.text).refers_back:
            focus = contract.usable(self.state.memory.focus)
            slots |= {name: focus[name] for name in contract.missing(slots) if name in focus}
        # Only a model reads a nested value, and anything but a bare request may hold one.
        is_bare = collapsed(reading.text) in map(collapsed, contract.examples)
        nested = (p for p in contract.parameters.values() if p.kind == "object" and not is_bare)
        is_unsure = found.is_unsure or any(parameter.name not in slots for parameter in nested)
        found_too = {"problems": found.problems, "is_unsure": is_unsure, "rest": found.rest}
        return reading.but(slots=slots, by="local", **found_too)


def _records(contract: Contract) -> set[str]:
    """The slots that hold one of the customer's own things, which other tools may take too."""
    return {name for name, p in contract.parameters.items() if p.is_id and not p.fixed_choices}


def _set_apart(readings: list[Reading]) -> tuple[list[Reading], list[Reading]]:
    """The requests, weakly read ones included, and the parts that ask for nothing known."""
    requests = []
    for reading in readings:
        text, weak = reading.text, [part for part in reading.also if part.intent]
        for part in weak:
            text = text.replace(part.text, " ", 1)
        requests += [reading.but(text=text, also=[]), *weak]
    return requests, [part for reading in readings for part in reading.also if not part.intent]
