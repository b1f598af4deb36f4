"""Asking the reviewer's model, and holding its answer to the form."""

from collections.abc import Sequence
from functools import partial

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from pydantic import BaseModel, Field, ValidationError

from surefoot.execution.models import BUDGET_SPENT, SessionModels
from surefoot.execution.reviews import Opinion, ReviewKind
from surefoot.execution.run import Run
from surefoot.jsonable import Json, canonical, clip
from surefoot.llm.client import Answer
from surefoot.llm.forms import REVIEW
from surefoot.llm.transcript import FILES
from surefoot.llm.window import size_of
from surefoot.review import prompts
from surefoot.review.record import abridged, files_in_record, record_of, standing
from surefoot.state import AgentState
from surefoot.telemetry import log

_FIELD_CHARS = 1000


class _ReviewForm(BaseModel):
    decision: str
    reason: str = ""
    confidence: float = Field(default=1, ge=0, le=1)
    numbers: list[int] | None = None
    clause: str | None = None
    alternative: str | None = None


class ModelReviewer:
    """Each question is one call with a fresh context, and no tool but the form."""

    async def ask(
        self,
        state: AgentState,
        run: Run,
        kind: ReviewKind,
        subjects: Sequence[str],
        *,
        question: str = "",
        conditions: Sequence[str] = (),
        with_record: bool = True,
    ) -> Opinion:
        services, items = run.services, conditions or subjects
        given: Json = {"question_on_the_screen": question} if question else {}
        if kind == "write":
            given |= {"changes": _numbered(subjects), "tools": _purposes(state, run)}
        else:
            given[{"consent": "message", "condition": "subject"}.get(kind, kind)] = subjects[0]
        given |= {"conditions": _numbered(conditions)} if conditions else {}

        async def act() -> Opinion:
            if not SessionModels(state, run).has("reviewer"):
                return Opinion(error=BUDGET_SPENT)
            record = await record_of(state, run) if with_record else ""
            now = [f"Now: {canonical(standing(state, run))}"] if with_record else []
            # No provider is sent the metadata. It lets a scripted model answer as a reviewer.
            each = [*subjects] * (len(conditions) or 1)
            about = {"kind": kind, "subjects": each, "decisions": prompts.DECISIONS[kind]}
            system = SystemMessage(prompts.system(services.instructions, with_record=with_record))
            files = state.input.attachments if kind == "condition" else []
            files = await files_in_record(state, run) if with_record else files
            metadata = {REVIEW: about, FILES: files}

            def prompt(record: str) -> list[BaseMessage]:
                shown = [f"The record:\n{record}"] if with_record else []
                text = "\n\n".join([*shown, *now, prompts.QUESTIONS[kind], canonical(given)])
                return [system, HumanMessage(text, response_metadata=metadata)]

            def shrink(room: int) -> list[BaseMessage]:
                # Only the record gives way. What is to be judged is read whole, or not at all.
                return prompt(record and abridged(record, room - size_of(prompt(""))))

            form = [prompts.form(kind)]
            ask = partial(services.models.ask, "reviewer", tools=form, must_call=True)
            if run.photos:
                ask = partial(run.photos.ask, ask)
            answer = await ask(prompt(record), shrink=shrink)
            opinion = _opinion(answer, kind, len(items))
            if opinion.error and not answer.error:  # A failed call has been logged already.
                log.warning("the reviewer gave no usable answer on a %s: %s", kind, opinion.error)
            return opinion.but(tokens=answer.tokens, cost=answer.cost, photos=answer.photos)

        asked = {"subjects": [*subjects], "conditions": [*conditions]}
        opinion = await run.ask("review", kind, asked, Opinion, act, optional=not conditions)
        run.recorder.spend(opinion.tokens, opinion.cost)
        return opinion


def _numbered(items: Sequence[str]) -> dict[str, str]:
    return {str(number): item for number, item in enumerate(items, 1)}


def _purposes(state: AgentState, run: Run) -> dict[str, str]:
    tools = run.services.tools
    return {call.tool: tools[call.tool].description for call in state.calls if call.tool in tools}


def _opinion(answer: Answer, kind: ReviewKind, count: int) -> Opinion:
    """A model that can't be made to call a tool may write the form out as JSON."""
    calls = [call.args for call in answer.calls if call.name == REVIEW]
    written = answer.text[answer.text.find("{") : answer.text.rfind("}") + 1]
    try:
        form = _ReviewForm.model_validate_json(canonical(*calls) if len(calls) == 1 else written)
    except ValidationError:
        return Opinion(error=answer.error or "the form was not filled in")
    passes, stops = prompts.DECISIONS[kind]
    if form.decision not in (passes, stops):
        return Opinion(error="the form has no such decision")
    named = [number - 1 for number in form.numbers or () if 0 < number <= count]
    return Opinion(
        objects_to=named or list(range(count)) if form.decision == stops else [],
        reason=clip(form.reason, _FIELD_CHARS),
        clause=clip(form.clause or "", _FIELD_CHARS),
        alternative=clip(form.alternative or "", _FIELD_CHARS),
        confidence=form.confidence,
    )
