"""Asking a model as the desk does, with each answer passed through the journal's JSON."""

from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage

from surefoot import Limits
from surefoot.llm.client import Answer, Models
from surefoot.telemetry import SILENT


def declared(name, **properties):
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    function = {"name": name, "description": "Use it.", "parameters": parameters}
    return {"type": "function", "function": function}


TOOLS = [declared(name, order_id={"type": "string"}) for name in ("get_order", "refund")]
OPENING = [SystemMessage("You work at a desk."), HumanMessage("Where is PO1001?")]
LOOK = {"get_order": {"order_id": "PO1001"}}


def models_of(model, fallback=None, prices=None, telemetry=SILENT):
    roles = {"strong_model": model, "fallback_model": fallback}
    return Models(roles, prices or {}, Limits(), telemetry)


async def ask(models, messages=OPENING, tools=TOOLS, **options):
    models = models if isinstance(models, Models) else models_of(models)
    answer = await models.ask("strong_model", messages, tools, **options)
    return Answer.model_validate_json(answer.model_dump_json(exclude_defaults=True))


def after(messages, answer):
    """The prompt that follows an answer: its calls' results, or the customer's next message."""
    results = [ToolMessage("shipped", tool_call_id=c.id, name=c.name) for c in answer.calls]
    return [*messages, answer.as_message(), *(results or [HumanMessage("Thanks.")])]
