"""A tool as the graph uses it: checked, and with a pydantic model of its arguments."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema, to_json

from surefoot.jsonable import clean
from surefoot.state import Args
from surefoot.text.templates import Text, versions
from surefoot.tools.hooks import Function, Hook
from surefoot.tools.results import ResultType
from surefoot.tools.slots import Parameter, validated
from surefoot.tools.verdicts import Condition

MESSAGE = "<message>"
"""The name under which a slot's `parse` is given the text. No argument can have it."""
_ALIASED = "aliased:"


def field_name(argument: str) -> str:
    """An argument's field in `arguments`. Pydantic keeps names such as `_id` for itself."""
    is_taken = argument.startswith(("_", "model_")) or hasattr(BaseModel, argument)
    return _ALIASED + argument if is_taken or argument == "Config" else argument


@dataclass(frozen=True, eq=False)
class Contract:
    name: str
    description: str
    label: Text | None
    read_only: bool
    examples: tuple[str, ...]
    not_examples: tuple[str, ...]
    parameters: Mapping[str, Parameter]
    arguments: type[BaseModel]
    result: ResultType
    function: Hook
    choices: Mapping[str, Hook]
    parsers: Mapping[str, Hook]
    describers: Mapping[str, Hook]
    rules: tuple[Hook, ...]
    quote: Hook | None
    quote_type: ResultType
    check: Hook | None
    verify: Hook | None
    recompute: Hook | None
    needs: tuple[str, ...]
    backup: str | None
    undo: str | None
    idempotent: bool
    timeout: float | None
    group: str | None
    confirm: Text | None
    reply: Text | None
    conditions: tuple[Condition, ...] = ()
    """Its rules in plain words."""
    internal: bool = False
    """Whether the host has marked it so. To find who may call it, use `is_offered`."""
    direct: bool | None = None
    """Whether a model or a customer may ask for it. With `None` they may, and no procedure can."""
    fallback: bool = False
    prepare: Function | None = None
    """Awaited when the agent is entered."""
    needs_consent: bool = True
    valid_for: timedelta | None = None
    secret: Parameter | None = None
    """It is not among `parameters`, so no reader, model, template or record can have its value."""
    is_procedure: bool = False

    def final(self, args: Args) -> Args:
        """The arguments as they are shown and stored, defaults included.

        Raises `ValidationError`.
        """
        final: Args = clean(self._validated(args).model_dump(mode="json", by_alias=True))
        return final

    def typed(self, args: Args) -> dict[str, Any]:
        """The arguments as the function takes them. Raises `ValidationError`."""
        return {name.removeprefix(_ALIASED): value for name, value in self._validated(args)}

    def default(self, name: str) -> Any:
        """An argument's default, as the function declares it."""
        return self.arguments.model_fields[field_name(name)].default

    def revive(self, args: Args) -> dict[str, Any]:
        """Like `typed`, for some of the arguments or for old ones: what doesn't fit stays JSON."""
        revived = dict(args)
        for name in args.keys() & self.parameters.keys():
            with suppress(ValidationError):
                revived[name] = self.parameters[name].typed(args[name])
        return revived

    def usable(self, slots: Args) -> Args:
        """Those of the slots that this tool takes, and whose values it accepts."""
        usable = {}
        for name, parameter in self.parameters.items():
            if name in slots:
                with suppress(ValidationError):
                    usable[name] = parameter.plain(slots[name])
        return usable

    @property
    def is_offered(self) -> bool:
        """Whether a model or an intent can reach it, and not only the host's own code."""
        return self.direct is not False

    @property
    def asks_for_consent(self) -> bool:
        """Whether the customer must confirm a call. A procedure's own writes ask for themselves."""
        return self.needs_consent and not (self.read_only or self.is_procedure)

    @property
    def judges(self) -> list[Hook]:
        """The functions that can refuse a call: its slots' choices, its rules and its quote."""
        return [hook for hook in (*self.choices.values(), *self.rules, self.quote) if hook]

    def is_given_secret(self, hook: Hook) -> bool:
        """Whether one of the tool's functions takes its secret."""
        return self.secret is not None and self.secret.name in hook.takes

    def ids(self, args: Args) -> Args:
        """Those of the arguments that are this tool's ids."""
        return {name: args[name] for name, p in self.parameters.items() if p.is_id and name in args}

    def options_set(self, args: Args) -> Args:
        """Those of a call's final arguments that are optional, and not at their default."""
        required = {
            name: args[name] for name, p in self.parameters.items() if p.required and name in args
        }
        try:
            defaults = self.final(required)
        except ValidationError:
            defaults = required
        return {name: value for name, value in args.items() if value != defaults.get(name)}

    def missing(self, slots: Args) -> list[str]:
        """The required arguments that these slots lack."""
        return [name for name, p in self.parameters.items() if p.required and name not in slots]

    def bare(self, args: Args) -> Args:
        """What a limit can depend on, and so outlives `forget`: no free text or contact details."""
        personal = ("text", "email", "phone", "object")
        return {k: v for k, v in args.items() if self.parameters[k].kind not in personal}

    @cached_property
    def wording(self) -> str:
        """All that the host has written about the tool, in every language."""
        texts = filter(None, (self.description, self.label, self.confirm, self.reply))
        return "\n".join(version for text in texts for version in versions(text))

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The tool as a chat model is told of it."""
        schema = self.arguments.model_json_schema(schema_generator=_PlainSchema)
        schema.pop("title", None)
        for name, parameter in self.parameters.items():
            described, pattern = schema["properties"][name], parameter.slot.pattern
            hints = [
                described.get("description"),
                pattern and f"Matches {pattern}",
                (fixed := ", ".join(parameter.fixed_choices)) and f"One of: {fixed}",
            ]
            if any(hints):
                described["description"] = " ".join(filter(None, hints))
        function = {"name": self.name, "description": self.description, "parameters": schema}
        return {"type": "function", "function": function}

    def _validated(self, args: Args) -> BaseModel:
        # Through JSON, so that a value is read the same way before and after it is stored.
        validate = self.arguments.model_validate_json
        return validated(lambda given: validate(to_json(given, fallback=str)), args)


class _PlainSchema(GenerateJsonSchema):
    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        # Pydantic's own schema has a look-ahead pattern, which some providers reject.
        return {"type": "number"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def explain(error: ValidationError) -> str:
    """Each fault on one line, without the value: that may be huge, or personal."""
    faults = (f"{'.'.join(map(str, e['loc'])) or 'value'}: {e['msg']}" for e in error.errors())
    return re.sub(r"\s+", " ", "; ".join(faults))
