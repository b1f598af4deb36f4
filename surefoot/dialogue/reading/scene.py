"""What every reader is given: a session's state, with the tools and the question in view."""

from surefoot.dialogue.procedures.view import ToolsInView
from surefoot.execution.models import SessionModels
from surefoot.execution.run import AnswerReader, Run
from surefoot.state import Act, AgentState
from surefoot.text.acts import Cues, read_act, read_cues
from surefoot.text.folding import collapsed


class Scene:
    """The base of the readers. A reader changes no state."""

    def __init__(self, state: AgentState, run: Run) -> None:
        self.state, self.run, self.services = state, run, run.services
        self.tools = ToolsInView(state, run.services, run.recorder.reruns)
        self.limits = run.services.limits
        self.languages = run.services.languages_from(state.language)
        self.models = SessionModels(state, run)
        self.asked = state.question
        self.in_hand = self.tools.get(state.tool_in_hand or "")
        self._cues: dict[str, Cues] = {}

    @property
    def answers(self) -> AnswerReader:
        """The reader of answers to Surefoot's own questions. It is loaded on first use."""
        return self.services.answer_reader(self.state, self.run)

    @property
    def answers_model(self) -> bool:
        """Whether a model asked the last question, so that only it knows what the answer means."""
        return bool(self.asked and self.asked.kind == "model" and self.models.has("strong_model"))

    @property
    def is_planners_write(self) -> bool:
        """Whether the planner proposed the call in hand, so that no other reader may edit it."""
        is_models = any(call.is_from_model for call in self.state.calls[:1])
        return is_models and self.models.has("strong_model")

    def cues(self, text: str) -> Cues:
        """What a text's wording signals."""
        if text not in self._cues:
            self._cues[text] = read_cues(text, self.languages)
        return self._cues[text]

    def act_in(self, text: str) -> Act | None:
        """The small talk that the whole text is, unless it is rather an answer."""
        act = read_act(text, self.languages)
        # After a model's "anything else?", a "no need" cancels nothing.
        if act is None or (act == "cancel" and self.answers_model):
            return None
        return None if self.is_the_value(text, act) else act

    def is_the_value(self, text: str, topic: str) -> bool:
        """Whether words that look like small talk on a topic are the value that was asked for."""
        if not (self.asked and self.asked.kind == "slot"):
            return False
        if topic in ("goes_back", "asks_for_more"):  # "Back" may pick "Back door".
            labels = (f" {collapsed(label)} " for label in self.asked.choices.values())
            return any(f" {collapsed(text)} " in label for label in labels)
        return self.answers.is_value(text, topic)
