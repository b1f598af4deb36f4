"""Which slot each mention fills, and whether the slot's type accepts it."""

from collections.abc import Sequence
from itertools import pairwise

from pydantic import ValidationError

from surefoot.jsonable import Json, clip
from surefoot.text.templates import show
from surefoot.tools.slots import Parameter
from surefoot.understanding.values.found import Found, Problem
from surefoot.understanding.values.message import NUMERIC, Mention, Message

_LIMITS = (
    "gt", "ge", "lt", "le", "decimal_places", "max_digits", "whole_digits", "multiple_of",
    "min_length", "max_length",
)  # fmt: skip
_NAMED_FAULTS = ("id", "email", "phone")
_MOST_OPTIONS = 10
_LONGEST_QUOTE = 200


def assign(message: Message) -> Found:
    claims: dict[str | None, list[Mention]] = {}
    for mention in sorted(message.mentions, key=lambda mention: mention.start):
        if not message.is_negated(mention.start):
            claims.setdefault(_slot_of(message, mention), []).append(mention)
    found = Found({}, [])
    for parameter in message.parameters:
        mentions = claims.get(parameter.name, [])
        wanted = [mention for mention in mentions if not message.is_refused(mention.start)]
        if parameter.kind == "id":
            wanted = [mention for mention in wanted if mention.sure] or wanted or mentions
        if not wanted:
            continue
        outcome = _settle(message, parameter, wanted)
        if isinstance(outcome, Problem):
            found.problems.append(outcome)
        else:
            found.values[parameter.name] = outcome
    return found


def accepts(parameter: Parameter, item: Json) -> bool:
    return not isinstance(_checked(parameter, [item] if parameter.many else item, ""), Problem)


def _slot_of(message: Message, mention: Mention) -> str | None:
    """The one slot that a mention is for, or `None` where that would be a guess."""
    rivals = [p for p in message.parameters if p.name in mention.meanings]
    if len(rivals) == 1:
        return rivals[0].name
    for named in (
        [p for p in rivals if message.is_cued(p, mention.start)],
        [p for p in rivals if message.cues[p.name].starting_at(message.folded, mention.end)],
    ):
        if len(named) == 1:
            return named[0].name
    filled = [p for p in rivals if p.name in message.filled]
    # "Not 40 but 30" is about the slot that holds 40.
    disowned = [p for p in filled if message.corrects and _repeats(message, p, mention)]
    if len(disowned) == 1:
        return disowned[0].name
    if message.asked in mention.meanings:
        return message.asked
    return filled[0].name if len(filled) == 1 and message.corrects else None


def _repeats(message: Message, parameter: Parameter, but: Mention) -> bool:
    """Whether another of the first few mentions is the value that the slot already holds."""
    return any(
        _checked(parameter, other.meanings[parameter.name], "") == message.filled[parameter.name]
        for other in message.mentions[:_MOST_OPTIONS]
        if other is not but and parameter.name in other.meanings
    )


def _settle(message: Message, parameter: Parameter, mentions: Sequence[Mention]) -> Json | Problem:
    name = parameter.name
    given = clip(message.text[mentions[0].start : max(m.end for m in mentions)], _LONGEST_QUOTE)
    if parameter.many:
        items = [mention.meanings[name] for mention in mentions]
        problem = next((item for item in items if isinstance(item, Problem)), None)
        distinct = items if parameter.kind in NUMERIC else [*dict.fromkeys(items)]
        return problem or _checked(parameter, distinct, given)
    outcomes: dict[str, Json | Problem] = {}
    for mention in mentions:
        typed = clip(message.text[mention.start : mention.end], _LONGEST_QUOTE)
        outcome = _checked(parameter, mention.meanings[name], typed)
        outcomes[outcome.given if isinstance(outcome, Problem) else show(outcome)] = outcome
    if len(outcomes) > 1 and message.corrects and name in message.filled:
        outcomes.pop(show(message.filled[name]), None)
    if len(outcomes) == 1:
        return next(iter(outcomes.values()))
    means_each = parameter.kind == "id" and _is_a_list(message, mentions)
    options = tuple(outcomes)[:_MOST_OPTIONS]
    return Problem(name, "several", given, options, means_each=means_each)


def _is_a_list(message: Message, mentions: Sequence[Mention]) -> bool:
    """Whether good values stand side by side, with nothing but "and" or a comma between them."""
    if any(isinstance(meaning, Problem) for m in mentions for meaning in m.meanings.values()):
        return False
    joints = (message.folded[a.end : b.start] for a, b in pairwise(mentions))
    return not any(message.pack.talk.additions.remove(joint).strip(" ,，、") for joint in joints)


def _checked(parameter: Parameter, value: Json | Problem, given: str) -> Json | Problem:
    if isinstance(value, Problem):
        return value
    try:
        return parameter.plain(value)
    except ValidationError as error:
        fault = error.errors()[0]
        context = fault.get("ctx", {})
        limit = next((show(context[key]) for key in _LIMITS if key in context), "")
        misshapen = parameter.kind in _NAMED_FAULTS and not fault["type"].startswith("too_")
        reason = f"bad_{parameter.kind}" if misshapen else fault["type"]
        return Problem(parameter.name, "invalid", given, reason=reason, limit=limit)
