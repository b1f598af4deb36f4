"""From a reading, whoever made it, to a command."""

from collections.abc import Sequence
from dataclasses import replace

from surefoot.dialogue import commands
from surefoot.dialogue.commands import Command, SetSlots, Start
from surefoot.dialogue.reading.scene import Scene
from surefoot.state import Act, Plan, Reading, Request
from surefoot.text.acts import read_act
from surefoot.text.consent import read_consent
from surefoot.text.punctuation import sentences
from surefoot.text.writing import both_ends, common_words, split_words

_MOST_REQUESTS_OFFERED = 5
_WORDS_OF_OTHER_WORK = 12
_STEM = 5
_ACTS: dict[Act, Command] = {
    "person": commands.Person(),
    "restart": commands.Restart(),
    "cancel": commands.Cancel(),
}


class RequestReader(Scene):
    def understand(self, reading: Reading, text: str) -> Command:
        """The command that a reading of this text stands for."""
        return replace(self._command(reading, text), reading=reading)

    def _command(self, reading: Reading, text: str) -> Command:
        if reading.act == "person" and self._asks_for_more(text):
            return commands.OpenQuestion(text, then_person=True)
        if reading.act and not reading.intent:
            return _ACTS.get(reading.act) or commands.SmallTalk(reading.act)
        if self._is_too_vague_to_search(reading, text):
            return commands.Unclear(text, cues=self.cues(text), is_vague=True, is_miss=True)
        if reading.is_clear:
            return self._request(reading, text)
        if text.strip() and self.models.has("strong_model"):
            return commands.OpenQuestion(text, reading.likely_intent, is_miss=True)
        unclear = self.unclear(reading, text)
        if isinstance(unclear, commands.Unclear) and (fallback := self._fallback(unclear)):
            return Start(fallback, {}, text, [], [], unclear.cues)
        return replace(unclear, is_miss=True)

    def unclear(self, reading: Reading, text: str) -> Command:
        """What is left when nothing is sure and no model can help."""
        likely = [intent for intent in reading.likely_intents if intent in self.tools]
        if len(reading.fitting) <= _MOST_REQUESTS_OFFERED:
            likely = likely or reading.fitting
        answer = read_consent(text, self.languages)
        if answer.verdict in ("yes", "no") and not (answer.rest or self.state.calls):
            return commands.Yes() if answer.verdict == "yes" else commands.No()
        return commands.Unclear(text, likely, self.cues(text))

    def tasks(self, readings: Sequence[Reading], request: str = "") -> list[Request]:
        """Further requests, to be queued. A model plans those that no intent covers."""
        return [
            Request(text=reading.text or request, plan=Plan())
            if reading.intent is None and self.models.has("strong_model")
            else Request(text=request, intent=reading.intent, slots=reading.slots)
            for reading in readings
        ]

    def _fallback(self, unclear: commands.Unclear) -> str | None:
        """The read that takes what no other tool is likely to be meant by."""
        name = next((name for name, tool in self.tools.items() if tool.fallback), None)
        # Amid a request, or while staff have a case, anything but a question is about that.
        is_aside = unclear.cues.question or not (self.state.is_busy or self.state.cases)
        has_words = sum(map(str.isalpha, unclear.text)) > 1 and not unclear.cues.shrugs
        return name if is_aside and has_words and unclear.likely[:1] in ([], [name]) else None

    def _is_too_vague_to_search(self, reading: Reading, text: str) -> bool:
        """A remark with one telling word, which the fallback's examples lack, names no subject."""
        tool = next((tool for tool in self.services.tools.values() if tool.fallback), None)
        if not (tool and tool.examples) or self.models.has("strong_model") or self.state.is_busy:
            return False
        if (reading.intent or reading.likely_intent) not in (None, tool.name):
            return False
        words = [
            word for word in split_words(both_ends(text), self.languages).words if word.isalnum()
        ]
        telling = [w for w in words if not any(w in common_words(each) for each in self.languages)]
        subject, known = "".join(telling), " ".join(tool.examples).lower().replace("-", "")
        is_slight = len(telling) <= (1 if subject.isascii() else 2) and len(words) > max(
            len(telling), 1
        )
        is_known = subject and subject[:_STEM] in known
        cues = self.cues(text)
        is_answer = read_consent(text, self.languages).verdict == "yes"
        return is_slight and not (is_known or cues.question or cues.request or is_answer)

    def _request(self, reading: Reading, text: str) -> Command:
        state = self.state
        intent = reading.intent or state.tool_in_hand or ""
        if self.asked and self.asked.kind == "intent" and reading.text == state.request.text:
            text = state.request.text  # This message only said which request that one was.
        reading = self._one_for_each_id(reading, intent)
        slots, later = reading.slots, self.tasks(reading.also)
        given = intent, slots, text, reading.problems, later, self.cues(text)
        is_another = Start(*given).is_about_another(
            self.tools[intent].ids(slots), state.request.values
        )
        return Start(*given) if intent != state.tool_in_hand or is_another else SetSlots(*given)

    def _one_for_each_id(self, reading: Reading, intent: str) -> Reading:
        """Two ids make two requests. A sum of money is never doubled: it is asked for each."""
        listed = next((problem for problem in reading.problems if problem.means_each), None)
        if listed is None:
            return reading
        parameters = self.tools[intent].parameters
        shared = {k: v for k, v in reading.slots.items() if parameters[k].kind != "money"}
        first, *later = (
            reading.but(intent=intent, slots=shared | {listed.slot: value}, also=[])
            for value in listed.options
        )
        problems = [problem for problem in reading.problems if problem is not listed]
        return first.but(also=[*later, *reading.also], problems=problems)

    def _asks_for_more(self, text: str) -> bool:
        """Whether a long message wants work done as well as a person, and a model can do it."""
        has_waited = any(task.wants_person for task in self.state.queued)
        if has_waited or not self.models.has("strong_model"):
            return False
        said = sentences(both_ends(text))
        others = " ".join(s for s in said if read_act(s, self.languages) != "person")
        is_long = len(split_words(others, self.languages).words) >= _WORDS_OF_OTHER_WORK
        cues = self.cues(others)
        return is_long and (cues.request or cues.question or any(map(str.isdigit, others)))
