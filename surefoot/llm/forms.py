"""The forms that a model fills in, as tools, to give a structured reading or pick a group."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from surefoot.jsonable import Json
from surefoot.llm.answer import Answer
from surefoot.state import Reading

READING = "report_reading"
GROUP = "report_group"
REVIEW = "report_review"
LANGUAGE, TRANSLATIONS = "report_language", "report_translations"
WITHDRAW, END = "withdraw_changes", "end_request"
ANSWER = "answers_the_open_question"
AGREES, DECLINES = "agrees_to_the_desks_question", "declines_the_desks_question"
_PERSON, _OTHER = "wants_a_person", "something_else"


class _Request(BaseModel):
    decision: str
    slots: dict[str, Any] = {}


class ReadingForm(_Request):
    reason: str = ""
    confidence: float = Field(ge=0, le=1)
    alternative: str | None = None
    also: list[_Request] = []

    def reading(self, intents: Sequence[str], min_confidence: float) -> Reading:
        """The form as a reading. A decision that is unsure or unknown is only ranked."""
        if self.confidence >= min_confidence and self.decision == _PERSON:
            return Reading(act="person", confidence=self.confidence)
        guesses = [(self.decision, self.confidence), (self.alternative, 1 - self.confidence)]
        ranked = [(str(name), share) for name, share in guesses if name in intents]
        if self.confidence < min_confidence or self.decision not in intents:
            return Reading(confidence=0, ranked=sorted(ranked, key=lambda guess: -guess[1]))
        also = [
            Reading(intent=r.decision, slots=r.slots) for r in self.also if r.decision in intents
        ]
        return Reading(
            intent=self.decision,
            confidence=self.confidence,
            slots=self.slots,
            ranked=ranked,
            also=also,
        )


def filled(answer: Answer, name: str) -> ReadingForm | None:
    """The form, if it is the only call in the answer and is filled in properly."""
    if [call.name for call in answer.calls] != [name]:
        return None
    try:
        return ReadingForm.model_validate(answer.calls[0].args)
    except ValidationError:
        return None


def reading_form(intents: Sequence[str]) -> Json:
    """The tool by which a model reports a request, or a wish for a person."""
    decision = {"type": "string", "enum": [*intents, _PERSON, _OTHER]}
    slots = {"type": "object", "description": "The arguments that the customer has given."}
    if not intents:
        only = {"decision": {"type": "string", "enum": [_PERSON]}, "confidence": {"type": "number"}}
        return as_tool(READING, "Pass the customer to a person.", only, list(only))
    request = {"type": "object", "properties": {"decision": decision, "slots": slots}}
    more = {"slots": slots, "also": {"type": "array", "items": request}}
    purpose = "Use when the customer's message is plainly one of these. The desk does the rest."
    return _form(READING, purpose, decision, more)


def group_form(groups: Sequence[str]) -> Json:
    """The tool by which a model picks one of these groups."""
    decision = {"type": "string", "enum": list(groups)}
    return _form(GROUP, "Name the group of tools that the request needs.", decision, {})


def as_tool(name: str, purpose: str, properties: Json, required: Sequence[str] = ()) -> Json:
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    function = {"name": name, "description": purpose, "parameters": parameters}
    return {"type": "function", "function": function}


FOR_WRITES = [
    as_tool(WITHDRAW, "Drop the waiting changes: they are unwanted, or you must ask first.", {}),
    as_tool(END, "Call beside the last changes of a request, if you'll have nothing to add.", {}),
]


def _form(name: str, purpose: str, decision: Json, more: Json) -> Json:
    properties = {
        "reason": {"type": "string"},
        "decision": decision,
        "confidence": {"type": "number", "description": "From 0 to 1."},
        "alternative": {"type": "string", "description": "The next likeliest decision."},
        **more,
    }
    return as_tool(name, purpose, properties, ["reason", "decision", "confidence"])
