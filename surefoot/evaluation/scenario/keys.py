"""What a scenario file may say. docs/evaluation.md describes each key."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, TypeAlias, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    model_validator,
)

from surefoot.evaluation.files.documents import Document, Where, typed
from surefoot.evaluation.scenario.manners import MANNERS
from surefoot.evaluation.scenario.stubs import Stub
from surefoot.jsonable import Json
from surefoot.state import Args, Status
from surefoot.text.files import BadFile

T = TypeVar("T")

_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_ACTS = ("customer", "press", "staff", "staff_says", "wait", "completes", "notify", "logs_in")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _word(value: Any) -> Any:
    """`Times out` and `times_out` are one word."""
    return "_".join(value.lower().split()) if isinstance(value, str) else value


def _duration(value: Any) -> Any:
    found = re.fullmatch(r"([0-9]{1,6}) ?([a-z]+?)s?", str(value).lower())
    if not found or found[2] not in _UNITS:
        raise ValueError(f"write a number of {'s, '.join(_UNITS)}s, such as '2 days'")
    return timedelta(seconds=int(found[1]) * _UNITS[found[2]])


def _date(value: Any) -> date:
    try:
        day = date.fromisoformat(re.sub("[/.]", "-", str(value)))
    except ValueError:
        day = date.min
    if not 1971 <= day.year <= 2200:
        raise ValueError("write a date from 1971 to 2200 as year-month-day, such as 2026-03-31")
    return day


def _calls(value: Any) -> Any:
    return [] if _word(value) == "none" else _listed(value)


def _facts(value: Any) -> Any:
    """Facts may be written as `order: PO1001`, alone or in a list."""
    facts = [fact.items() if isinstance(fact, dict) else [(fact,)] for fact in _listed(value)]
    if any(part is None for some in facts for fact in some for part in fact):
        raise ValueError("one of the facts is empty")
    return [": ".join(map(str, fact)) for some in facts for fact in some]


def _manners(manners: list[str]) -> list[str]:
    """Any other text describes a manner, unless it looks like a shipped one misspelt."""
    found: list[str] = []
    for manner in manners:
        names = [" ".join(part.lower().replace("_", " ").split()) for part in manner.split(",")]
        if names == ["all"] or {*names} <= MANNERS.keys():
            found += MANNERS if names == ["all"] else names
        elif near := get_close_matches(names[0], MANNERS, 1, 0.8) * (names[0] not in MANNERS):
            raise ValueError(f"unknown manner {manner!r}: did you mean {near[0]!r}?")
        else:
            found.append(manner)
    return list(dict.fromkeys(found))


def _faults(faults: dict[str, list[str]]) -> dict[str, list[str]]:
    for name, kinds in faults.items():
        if not kinds or (name == "model" and not {*kinds} <= {"down", "times_out", "works"}):
            raise ValueError(f"say how {name} fails: a model is 'down', 'times out' or 'works'")
    return faults


Word = BeforeValidator(_word)
Some: TypeAlias = Annotated[list[T], BeforeValidator(_listed)]
Words: TypeAlias = Some[Annotated[str, Field(min_length=1)]]
Fault: TypeAlias = Literal[
    "works",
    "raises",
    "down",
    "times_out",
    "lands_then_times_out",
    "returns_nothing",
    "returns_error",
    "claims_success",
]
Faults: TypeAlias = Annotated[dict[str, Some[Annotated[Fault, Word]]], AfterValidator(_faults)]
Pause: TypeAlias = Literal[
    "none", "question", "confirm", "review", "unknown_outcome", "handoff", "under_way"
]
Verdict: TypeAlias = Literal["approve", "reject", "happened", "did_not_happen", "hand_back"]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _no_blanks(cls, given: Any) -> Any:
        # A key with nothing after it would be an expectation that can't fail.
        for key, value in given.items() if isinstance(given, dict) else ():
            if value is None and key in cls.model_fields:
                raise ValueError(f"there is nothing after '{key}:'")
        return given


class Wanted(BaseModel):
    """A call, written as `tool` or as `tool: {some of its arguments}`."""

    tool: str
    args: Args = {}

    @model_validator(mode="before")
    @classmethod
    def _short(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"tool": given}
        if not isinstance(given, dict) or len(given) != 1:
            raise ValueError("write a call as 'tool', or as 'tool: {argument: value}'")
        [(tool, args)] = given.items()
        return {"tool": tool, "args": typed(args or {})}


Calls: TypeAlias = Annotated[list[Wanted], BeforeValidator(_calls)]


class Read(_Strict):
    """A look at the backend, through one of the agent's read-only tools."""

    tool: str
    args: Annotated[Args, BeforeValidator(typed)] = {}
    result: Annotated[Json, BeforeValidator(typed)]


class Expected(_Strict):
    """What one step must do or, under `end`, the whole conversation."""

    calls: Calls | None = None
    writes: Calls | None = None
    any_order: bool = False
    never_calls: Calls = []
    pause: Annotated[Pause, Word] | None = None
    status: Annotated[Status, Word] | None = None
    says: Words = []
    never_says: Words = []
    reads: Some[Read] = []


class Line(Expected):
    """One step of a scenario: what somebody does, and what must follow."""

    customer: str | None = None
    press: Annotated[Literal["confirm", "decline"], Word] | None = None
    staff: Annotated[Verdict, Word] | None = None
    staff_says: str | None = None
    wait: Annotated[timedelta, BeforeValidator(_duration)] | None = None
    completes: Annotated[Literal["ok", "failed"], Word] | None = None
    notify: str | None = None
    logs_in: str | None = None
    context: Annotated[Args, BeforeValidator(typed)] | None = None
    attachments: Words = []
    session: str = "main"
    intent: str | None = None
    faults: Faults = {}
    stubs: list[Stub] = []

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(getattr(self, act) is not None for act in _ACTS) != 1:
            raise ValueError(f"a step starts with '- ' and has exactly one of: {', '.join(_ACTS)}")
        if (self.intent or self.context or self.attachments) and self.customer is None:
            raise ValueError("only a customer's line has an intent, a context or attachments")
        return self

    @property
    def act(self) -> str:
        """What is done, such as `press: confirm`."""
        return next(f"{act}: {what}" for act in _ACTS if (what := getattr(self, act)) is not None)


class Customer(_Strict):
    """The brief for a model that plays the customer."""

    goal: Annotated[str, Field(min_length=1)]
    knows: Annotated[Words, BeforeValidator(_facts)] = []
    manner: Annotated[Words, AfterValidator(_manners)] = []
    language: str = ""
    buttons: bool = True
    max_messages: Annotated[int, Field(ge=1, le=200)] = 20

    @model_validator(mode="before")
    @classmethod
    def _has_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("indent a 'goal:' under it, or put a fixed message under 'steps:'")
        return given


class Scenario(_Strict):
    name: str
    tags: Words = []
    user: str = "customer"
    today: Annotated[date, BeforeValidator(_date)] | None = None
    offline: bool = False
    recorded: bool = False
    draft: bool = False
    clause: str = ""
    faults: Faults = {}
    customer: Customer | None = None
    staff: Some[Annotated[Verdict, Word]] = []
    steps: Annotated[list[Line], Field(min_length=1)] = []
    end: Expected = Expected()
    stubs: list[Stub] = []
    _source: Document = PrivateAttr()

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if bool(self.steps) == bool(self.customer):
            raise ValueError("a scenario has either 'steps:', or a 'customer:' with a 'goal:'")
        is_free = self.customer or self.recorded
        if is_free and not self.end.model_dump(exclude_defaults=True, exclude={"any_order"}):
            raise ValueError("say under 'end:' what must follow, such as 'writes: none'")
        if self.staff and not is_free:
            raise ValueError("among fixed steps, write each 'staff:' as a step")
        return self

    def variants(self) -> list["Scenario"]:
        """One scenario for each manner. A model picks its own order, so that counts only if set."""
        if not (brief := self.customer):
            return [self]
        any_order = self.end.any_order or "any_order" not in self.end.model_fields_set
        one = self.model_copy(update={"end": self.end.model_copy(update={"any_order": any_order})})
        changes = [
            {
                "name": f"{self.name} ({manner})" if brief.manner[1:] else self.name,
                "tags": [*self.tags, manner] if manner in MANNERS else self.tags,
                "customer": brief.model_copy(update={"manner": [manner]}),
            }
            for manner in brief.manner
        ]
        return [one.model_copy(update=change) for change in changes] or [one]

    def live(self) -> "Scenario":
        """The same words and expectations, with nothing stubbed."""
        steps = [line.model_copy(update={"stubs": []}) for line in self.steps]
        return self.model_copy(update={"offline": False, "stubs": [], "steps": steps})

    def as_written(self) -> dict[str, Any]:
        return dict(self._source.value)

    def read_from(self, source: Document) -> "Scenario":
        """Note the document, so that messages can name its lines."""
        self._source = source
        return self

    def place(self, *where: str | int) -> str:
        """The file and line of a value, for a message."""
        return f"{self._source.path}, line {self._source.line(*where)}"

    def error(self, where: Where, cause: str) -> BadFile:
        return self._source.error(where, cause)

    def all_stubs(self) -> Iterator[tuple[Where, Stub]]:
        """Each step's own stubs and then the scenario's, with where they stand."""
        for step, line in enumerate(self.steps):
            yield from ((("steps", step, "stubs", n), stub) for n, stub in enumerate(line.stubs))
        yield from ((("stubs", n), stub) for n, stub in enumerate(self.stubs))

    def expectations(self) -> Iterator[tuple[Where, Expected]]:
        """Each step's expectations and then those of the end, with where they stand."""
        yield from ((("steps", number), line) for number, line in enumerate(self.steps))
        yield ("end",), self.end
