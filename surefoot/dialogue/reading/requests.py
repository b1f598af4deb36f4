"""From a reading, whoever made it, to a command."""

import re
from collections.abc import Sequence
from dataclasses import replace

from surefoot.dialogue import commands
from surefoot.dialogue.commands import Command, SetSlots, Start
from surefoot.dialogue.reading.reader import LIKELY, Heard, Reader, Understood
from surefoot.state import Plan, Task
from surefoot.text.writing import both_ends, split_words
from surefoot.understanding.consent import read_consent
from surefoot.understanding.reading import Act, Reading
from surefoot.understanding.talk import read_act

_MOST_REQUESTS_OFFERED = 5
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s|(?<=[。！？；\n])")
_WORDS_OF_OTHER_WORK = 12
_ACTS: dict[Act, Command] = {
    "person": commands.Person(),
    "restart": commands.Restart(),
    "cancel": commands.Cancel(),
}


class RequestReader(Reader):
    def understand(self, heard: Heard, text: str) -> Understood:
        """The command that a reading of this text stands for."""
        act = heard.reading.act
        if act == "person" and self._asks_for_more(text):
            return Understood(commands.OpenQuestion(text, then_person=True), heard)
        if act and not heard.reading.intent:
            return Understood(_ACTS.get(act) or commands.SmallTalk(act), heard)
        if heard.is_clear:
            return Understood(self._request(heard, text), heard)
        if text.strip() and self.models.has("strong_model"):
            return Understood(commands.OpenQuestion(text, heard.hunch), heard, is_miss=True)
        unclear = self.unclear(heard, text)
        if isinstance(unclear, commands.Unclear) and (fallback := self._fallback(unclear)):
            return Understood(Start(fallback, {}, text, [], [], unclear.cues), heard)
        return Understood(unclear, heard, is_miss=True)

    def unclear(self, heard: Heard, text: str) -> Command:
        """What is left when nothing is sure and no model can help."""
        ranked = heard.reading.ranked[:2]
        likely = [intent for intent, share in ranked if share >= LIKELY and intent in self.tools]
        if len(heard.fitting) <= _MOST_REQUESTS_OFFERED:
            likely = likely or heard.fitting
        answer = read_consent(text, self.languages)
        if answer.verdict in ("yes", "no") and not (answer.rest or self.state.calls):
            return commands.Yes() if answer.verdict == "yes" else commands.No()
        return commands.Unclear(text, likely, self.cues(text))

    def tasks(self, readings: Sequence[Reading], request: str = "") -> list[Task]:
        """Further requests, to be queued. A model plans those that no intent covers."""
        return [
            Task(request=reading.text or request, plan=Plan())
            if reading.intent is None and self.models.has("strong_model")
            else Task(request=request, intent=reading.intent, slots=reading.slots)
            for reading in readings
        ]

    def _fallback(self, unclear: commands.Unclear) -> str | None:
        """The read that takes what no other tool is likely to be meant by."""
        name = next((name for name, tool in self.tools.items() if tool.fallback), None)
        # Amid a request, or while staff have a case, anything but a question is about that.
        is_aside = unclear.cues.question or not (self.state.is_busy or self.state.cases)
        has_words = sum(map(str.isalpha, unclear.text)) > 1 and not unclear.cues.shrugs
        return name if is_aside and has_words and unclear.likely[:1] in ([], [name]) else None

    def _request(self, heard: Heard, text: str) -> Command:
        state = self.state
        intent = heard.reading.intent or state.tool_in_hand or ""
        if self.asked and self.asked.kind == "intent" and heard.reading.text == state.request:
            text = state.request  # This message only said which request that one was.
        heard = self._one_for_each_id(heard, intent)
        slots, later = heard.reading.slots, self.tasks(heard.reading.also)
        given = intent, slots, text, heard.problems, later, self.cues(text)
        is_another = Start(*given).is_about_another(
            self.tools[intent].ids(slots), state.slots_in_hand
        )
        return Start(*given) if intent != state.tool_in_hand or is_another else SetSlots(*given)

    def _one_for_each_id(self, heard: Heard, intent: str) -> Heard:
        """Two ids make two requests. A sum of money is never doubled: it is asked for each."""
        listed = next((problem for problem in heard.problems if problem.means_each), None)
        if listed is None:
            return heard
        parameters, reading = self.tools[intent].parameters, heard.reading
        shared = {k: v for k, v in reading.slots.items() if parameters[k].kind != "money"}
        first, *later = (
            reading.but(intent=intent, slots=shared | {listed.slot: value}, also=[])
            for value in listed.options
        )
        problems = [problem for problem in heard.problems if problem is not listed]
        return replace(heard, reading=first.but(also=[*later, *reading.also]), problems=problems)

    def _asks_for_more(self, text: str) -> bool:
        """Whether a long message wants work done as well as a person, and a model can do it."""
        has_waited = any(task.wants_person for task in self.state.queued)
        if has_waited or not self.models.has("strong_model"):
            return False
        sentences = _SENTENCE_END.split(both_ends(text))
        others = " ".join(s for s in sentences if read_act(s, self.languages) != "person")
        is_long = len(split_words(others, self.languages).words) >= _WORDS_OF_OTHER_WORK
        cues = self.cues(others)
        return is_long and (cues.request or cues.question or any(map(str.isdigit, others)))
