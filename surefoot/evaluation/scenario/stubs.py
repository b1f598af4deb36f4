"""Answers that a scenario gives in place of the backend or a model."""

from decimal import Decimal
from typing import Any, get_args

from pydantic import BaseModel, ValidationError, model_validator

from surefoot.checkpoints.journal import Exchange
from surefoot.evaluation.files.documents import typed
from surefoot.execution.reviews import Opinion, ReviewKind
from surefoot.execution.rules import Ruling
from surefoot.execution.slot_functions import Choices
from surefoot.jsonable import Json
from surefoot.llm.client import Answer
from surefoot.replay.questions import TEXT_RULES
from surefoot.state import Args, Outcome
from surefoot.tools.contract import explain

_OUTCOMES = ("tool", "check", "verify", "recompute")
RULES = ("rules", *TEXT_RULES)
MODEL_CALLS = ("model", "review")
_NAMES = {"model": ("strong_model", "light_model"), "review": get_args(ReviewKind)}
# The answers of `understanding` and `experience` are checked when they are asked for.
_SHAPES: dict[str, type[BaseModel] | None] = {
    **dict.fromkeys(_OUTCOMES, Outcome),
    "rules": Ruling,
    "choices": Choices,
    "model": Answer,
    "review": Opinion,
    **dict.fromkeys(TEXT_RULES, Outcome),
    "understanding": None,
    "experience": None,
    "translation": None,
}


class Stub(BaseModel):
    """Written as `kind: name`, perhaps `args`, and beside them the fields of the answer."""

    kind: str
    name: str
    rule: str | None
    """The one rule, `choices` function or quote that it answers for. By default, all of them."""
    args: Args
    answer: dict[str, Json]

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, given: Any) -> Any:
        kinds = [kind for kind in _SHAPES if isinstance(given, dict) and kind in given]
        if len(kinds) != 1:
            raise ValueError(f"a stub has exactly one of: {', '.join(_SHAPES)}")
        [kind], answer = kinds, typed(given)
        name, args = answer.pop(kind), answer.pop("args", {})
        rule = answer.pop("rule", None) if kind == "rules" else None
        if kind in _NAMES and name not in _NAMES[kind]:
            raise ValueError("write " + " or ".join(f"'{kind}: {one}'" for one in _NAMES[kind]))
        if shape := _SHAPES[kind]:
            answer = _checked(_with_defaults(kind, answer, given), shape)
        return {"kind": kind, "name": name, "rule": rule, "args": args, "answer": answer}

    @property
    def names_a_tool(self) -> bool:
        return self.kind in (*_OUTCOMES, "rules", "choices")

    def answers(self, asked: Exchange) -> bool:
        """Whether this stub is for that question."""
        return (
            (self.kind, self.name) == (asked.kind, asked.name)
            and (self.rule is None or self.rule == asked.input["rule"])
            and fits(self.args, _args_of(asked))
        )


def written(exchange: Exchange) -> dict[str, Json]:
    """A journal's exchange as a file has it. The ledger is never stubbed: each trial has one."""
    answer = dict(exchange.output)
    if exchange.kind == "choices":
        answer = {"options": {slot: dict(p) for slot, p in answer.get("by_slot", {}).items()}}
    if answer.get("status") == "ok":
        del answer["status"]
    args = _args_of(exchange)
    rule = {"rule": exchange.input["rule"]} if exchange.kind == "rules" else {}
    return {exchange.kind: exchange.name} | rule | ({"args": args} if args else {}) | answer


def fits(wanted: Json, found: Json) -> bool:
    """Whether `found` has all that `wanted` names. 40 fits "40.00", but "007" only itself."""
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(
            key in found and fits(value, found[key]) for key, value in wanted.items()
        )
    if isinstance(wanted, list):
        same_length = isinstance(found, list) and len(found) == len(wanted)
        return same_length and all(map(fits, wanted, found))
    if type(wanted) in (int, float) and type(found) in (int, float, str):
        try:
            is_padded = str(found)[:1] == "0" and str(found)[1:2].isdigit()
            return not is_padded and Decimal(str(wanted)) == Decimal(str(found))
        except ArithmeticError:
            return False
    return bool(wanted == found)


def _args_of(asked: Exchange) -> Args:
    if asked.kind == "rules":
        return dict(asked.input["args"])
    return dict(asked.input) if asked.kind in _OUTCOMES else {}


def _with_defaults(kind: str, answer: dict[str, Json], given: Any) -> dict[str, Json]:
    answer |= {key: str(given[key]) for key in ("text", "code", "message") if given.get(key)}
    if kind in (*_OUTCOMES, *TEXT_RULES):
        return {"status": "ok"} | answer
    if kind == "review" and answer.pop("objection", None):
        return {"objects_to": [0], "reason": given["objection"]} | answer
    if isinstance(answer.get("refusal"), dict):
        return answer | {"refusal": {"status": "refused"} | given["refusal"]}
    if kind == "choices" and isinstance(answer.get("options"), dict):
        del answer["options"]
        return answer | {"by_slot": {s: _pairs(some) for s, some in given["options"].items()}}
    return answer


def _pairs(options: Any) -> Any:
    if isinstance(options, dict):
        return [(value, label or "") for value, label in options.items()]
    return [(value, "") for value in options] if isinstance(options, list) else options


def _checked(answer: dict[str, Json], shape: type[BaseModel]) -> dict[str, Json]:
    if unknown := answer.keys() - shape.model_fields.keys():
        keys = ", ".join(shape.model_fields).replace("by_slot", "options")
        raise ValueError(f"unknown key {min(unknown)!r}: this stub takes args, {keys}")
    try:
        return shape.model_validate(answer).model_dump(mode="json", exclude_defaults=True)
    except ValidationError as error:
        raise ValueError(explain(error)) from None
