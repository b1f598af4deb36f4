"""A procedure's question as slots, so that it is read and repaired like a tool's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel
from pydantic_core import to_json as to_json_text

from surefoot.errors import DefinitionError
from surefoot.jsonable import Json, digest
from surefoot.state import Args
from surefoot.text.templates import Text
from surefoot.tools.procedures import Ask
from surefoot.tools.results import to_json
from surefoot.tools.slots import Parameter, Slot, unwrap

_MOST_KEPT = 1024
_built: dict[tuple[Any, ...], "Form"] = {}


@dataclass(frozen=True)
class Form:
    """What one `flow.ask` wants: one slot, or a slot for each field of a model."""

    question: Text
    parameters: Mapping[str, Parameter]
    model: type[BaseModel] | None = None
    can_resend: bool = False
    label: Text | None = None
    """The host's own label for its one slot."""

    @classmethod
    def of(cls, ask: Ask, name: str, label: Text) -> "Form":
        """`name` and `label` serve where the procedure gives none.

        Every rerun asks each earlier question again, so the forms last built are kept.
        """
        key = (repr((ask.question, ask.choices, label)), ask.annotation, ask.name or name)
        if callable(ask.choices):  # The function may hold other values each time.
            return cls._build(ask, name, label)
        try:
            form = _built.get(key)
        except TypeError:  # An annotation need not be hashable.
            return cls._build(ask, name, label)
        if form is None:
            if len(_built) >= _MOST_KEPT:
                _built.clear()
            form = _built[key] = cls._build(ask, name, label)
        return form

    @classmethod
    def _build(cls, ask: Ask, name: str, label: Text) -> "Form":
        item, many, notes = unwrap(ask.annotation)
        slot = next((note for note in notes if isinstance(note, Slot)), None)
        if isinstance(item, type) and issubclass(item, BaseModel) and not (many or slot):
            fields = {
                name: Parameter.of(name, field.rebuild_annotation(), required=field.is_required())
                for name, field in item.model_fields.items()
            }
            if any(parameter.slot.secret for parameter in fields.values()):
                raise DefinitionError(f"{item.__name__} holds a secret: ask for that by itself")
            return cls(ask.question, fields, item)
        slot = slot or Slot()
        own_label = slot.label
        slot = replace(
            slot,
            ask=ask.question,
            label=slot.label or (None if ask.name else label),
            choices=slot.choices if ask.choices is None else ask.choices,
        )
        name = ask.name or name
        parameter = Parameter.of(name, Annotated[ask.annotation, slot])
        return cls(ask.question, {name: parameter}, label=own_label)

    @cached_property
    def secret(self) -> Parameter | None:
        return next((p for p in self.parameters.values() if p.slot.secret), None)

    @cached_property
    def mark(self) -> str:
        """A digest of all that gives an answer its meaning."""
        slots = [[p.name, p.kind, p.options, p.fixed_choices] for p in self.parameters.values()]
        return mark_of(self, to_json([self.question, slots]))

    def value(self, answers: Args) -> Any:
        """The answer as the procedure gets it. Raises `ValidationError`."""
        if self.model:
            return self.model.model_validate_json(to_json_text(answers), by_name=True)
        [parameter] = self.parameters.values()
        return parameter.adapter.validate_python(answers[parameter.name])


def mark_of(action: object, outline: Json) -> str:
    """The digest by which a procedure's log knows an action."""
    return digest([type(action).__name__, outline])[:16]
