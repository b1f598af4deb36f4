"""Which slot each mention fills, and whether the slot's type accepts it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, time
from functools import partial
from itertools import pairwise

from pydantic import ValidationError

from surefoot.jsonable import Json, clip
from surefoot.local.values import edits, leftovers
from surefoot.local.values.found import Found
from surefoot.local.values.message import LONGEST_QUOTE, NUMERIC, TEMPORAL, Mention, Utterance
from surefoot.state import UNPLACED, Problem
from surefoot.text.folding import blank
from surefoot.text.templates import show
from surefoot.tools.slots import Parameter

_LIMITS = (
    "gt", "ge", "lt", "le", "decimal_places", "max_digits", "whole_digits", "multiple_of",
    "min_length", "max_length",
)  # fmt: skip
_NAMED_FAULTS = ("id", "email", "phone")
_MOST_OPTIONS = 10


def assign(message: Utterance) -> Found:
    """Give each slot its value, or the problem with what the message says about it."""
    claims: dict[str | None, list[Mention]] = {}
    for mention in sorted(message.mentions, key=lambda mention: mention.start):
        claims.setdefault(_slot_of(message, mention), []).append(mention)
    unplaced: dict[str, Problem] = {}
    for mention in filter(partial(_unsettles, message), claims.get(None, [])):
        given = message.quoted(mention.start, mention.end)
        for name in mention.meanings.keys() - claims.keys():
            unplaced.setdefault(name, Problem(name, "unsure", given, reason=UNPLACED))
    values, problems, is_unsure = {}, [], None in claims
    for parameter in message.parameters:
        mentions = claims.get(parameter.name, [])
        outcome = unplaced.get(parameter.name) or _outcome(message, parameter, mentions)
        if isinstance(outcome, Problem):
            problems.append(outcome)
            is_unsure |= outcome.code == "unsure"
        elif outcome is not None:
            values[parameter.name] = outcome
        elif mentions:
            is_unsure = True
    taken = [parameter for parameter in message.parameters if parameter.name in values]
    places = {name: (claims[name][0].start, claims[name][0].end) for name in values}
    is_unsure = is_unsure or leftovers.could_matter(message, taken)
    rest = blank(message.text, ((m.start, m.end) for m in message.mentions), " ")
    return Found(values, problems, places=places, rest=rest, is_unsure=is_unsure)


def overruled(
    found: Found, parameters: Mapping[str, Parameter], parsed: Mapping[str, Json], text: str
) -> Found:
    """What was found, with the values of the host's own readers in place of any others."""
    given = clip(text, LONGEST_QUOTE)
    outcomes = {name: checked(parameters[name], value, given) for name, value in parsed.items()}
    outcomes = found.values | {problem.slot: problem for problem in found.problems} | outcomes
    problems = [each for each in outcomes.values() if isinstance(each, Problem)]
    values = {name: each for name, each in outcomes.items() if not isinstance(each, Problem)}
    is_unsure = any(p.code == "unsure" for p in problems) if parsed else found.is_unsure
    return replace(found, values=values, problems=problems, is_unsure=is_unsure)


def accepts(parameter: Parameter, item: Json) -> bool:
    """Whether the slot's type allows this value, or this item if the slot is a list."""
    return not isinstance(item, Problem) and not isinstance(
        checked(parameter, [item] if parameter.many else item, ""), Problem
    )


def checked(parameter: Parameter, value: Json | Problem, given: str) -> Json | Problem:
    """The value as it is stored, or the reason why the slot's type refuses it."""
    if isinstance(value, Problem):
        return value
    if isinstance(value, date | time):
        with suppress(ValidationError):  # Try it as a string first, which a slot typed `str` needs.
            return parameter.plain(value.isoformat())
    try:
        return parameter.plain(value)
    except ValidationError as error:
        fault = error.errors()[0]
        context = fault.get("ctx", {})
        limit = next((show(context[key]) for key in _LIMITS if key in context), "")
        misshapen = parameter.kind in _NAMED_FAULTS and not fault["type"].startswith("too_")
        reason = f"bad_{parameter.kind}" if misshapen else fault["type"]
        return Problem(parameter.name, "invalid", given, reason=reason, limit=limit)


def _slot_of(message: Utterance, mention: Mention) -> str | None:
    """The one slot that a mention is for, or `None` where that would be a guess."""
    rivals = [p for p in message.parameters if p.name in mention.meanings]
    rivals = [p for p in rivals if p.kind != "id" or accepts(p, mention.meanings[p.name])] or rivals
    if len(rivals) == 1:
        return rivals[0].name
    is_negated = message.is_negated(mention.start)
    for named in (
        [p for p in rivals if is_negated and _is_held(message, p, mention)],
        [p for p in rivals if message.is_cued(p, mention.start)],
        [p for p in rivals if message.cues[p.name].starting_at(message.folded, mention.end)],
    ):
        if len(named) == 1:
            return named[0].name
    filled = [p for p in rivals if p.name in message.filled]
    # "Not 40 but 30" is about the slot that holds 40.
    others = [other for other in message.mentions[:_MOST_OPTIONS] if other is not mention]
    disowned = [p for p in filled if any(_is_held(message, p, other) for other in others)]
    if message.corrects and len(disowned) == 1:
        return disowned[0].name
    if message.is_mending and len(filled) == 1:
        return filled[0].name
    if message.asked in mention.meanings:
        return message.asked
    return filled[0].name if len(filled) == 1 and message.corrects else None


def _unsettles(message: Utterance, mention: Mention) -> bool:
    """A new value that is for one of several full slots leaves each of them in doubt."""
    rivals = [p for p in message.parameters if p.name in mention.meanings]
    is_new = not any(p.name not in message.filled or _is_held(message, p, mention) for p in rivals)
    return is_new and (message.asked is None or message.corrects) and "?" not in message.folded


def _is_held(message: Utterance, parameter: Parameter, mention: Mention) -> bool:
    """Whether the mention is of the value that the slot already holds."""
    name = parameter.name
    if name not in mention.meanings or name not in message.filled:
        return False
    value, held = checked(parameter, mention.meanings[name], ""), message.filled[name]
    if isinstance(value, Problem):
        return False
    return bool(parameter.adapter.validate_python(value) == _revived(parameter, held))


def _revived(parameter: Parameter, held: Json) -> object:
    """The held value in its own type, in which 40 equals 40.00."""
    try:
        return parameter.adapter.validate_python(held)
    except ValidationError:
        return held


def _outcome(message: Utterance, parameter: Parameter, mentions: list[Mention]) -> Json | Problem:
    """What the message does to one slot. `None` leaves the slot as it is."""
    name = parameter.name
    rejected = [mention for mention in mentions if _is_rejected(message, parameter, mention)]
    wanted = [mention for mention in mentions if mention not in rejected]
    if len(wanted) > 1 and not parameter.many:
        # The customer may have mended a slip, as in "A12, sorry, I mean A21".
        slips = message.pack.talk.mends.finditer(message.rest[: wanted[-1].start])
        mended = max((slip.end() for slip in slips), default=0)
        wanted = [mention for mention in wanted if mention.start >= mended]
    if parameter.kind in ("id", "enum") and not parameter.many:
        wanted = [mention for mention in wanted if not message.is_former(mention.start)] or wanted
    if parameter.kind == "id":
        wanted = [mention for mention in wanted if mention.sure] or wanted
        # "I don't want PO1001" asks for something to be done about that very order.
        if not wanted and message.names_a_record(parameter) and name not in message.filled:
            wanted = [m for m in mentions if not (message.is_negated(m.start) or m.is_timed)]
    for mention in wanted:
        if span := leftovers.doubt_about(message, parameter, mention):
            return Problem(name, "unsure", message.quoted(*span))
    if parameter.many and (span := edits.doubt_about(message, parameter, wanted)):
        return Problem(name, "unsure", message.quoted(*span))
    if parameter.kind in (*NUMERIC, *TEMPORAL) and wanted and not parameter.many:
        # In "at 3, no 4", the later value may be turned down, or be the one that is meant.
        later = (m for m in rejected if m.end > wanted[0].end and not message.is_negated(m.start))
        wanted += [mention for mention in later if not _is_held(message, parameter, mention)]
    if parameter.many and (wanted or (rejected and name in message.filled)):
        return _as_list(message, parameter, wanted, rejected)
    is_news = not all(_is_held(message, parameter, mention) for mention in wanted)
    is_disowned = any(_is_held(message, parameter, mention) for mention in rejected)
    is_unchanged = name in message.filled and not is_news
    if is_unchanged and (is_disowned or edits.is_faulted(message, parameter)):
        return Problem(name, "withdrawn", "")
    return _as_one(message, parameter, wanted) if wanted else None


def _is_rejected(message: Utterance, parameter: Parameter, mention: Mention) -> bool:
    if message.is_negated(mention.start) or message.is_refused(mention.start):
        return True
    if parameter.many and parameter.name in message.filled and edits.is_removed(message, mention):
        return True
    is_record = message.names_a_record(parameter) and not mention.is_timed
    if is_record or parameter.kind in ("boolean", "text"):
        return False
    return leftovers.is_denied(message, mention.start, mention.end)


def _as_list(
    message: Utterance, parameter: Parameter, wanted: list[Mention], rejected: list[Mention]
) -> Json | Problem:
    added, removed = ([m.meanings[parameter.name] for m in each] for each in (wanted, rejected))
    if problem := next((item for item in added if isinstance(item, Problem)), None):
        return problem
    items = edits.edited(message, parameter, added, removed)
    if not items and parameter.required:
        return Problem(parameter.name, "withdrawn", "")
    mentions = [*wanted, *rejected]
    given = message.quoted(min(m.start for m in mentions), max(m.end for m in mentions))
    value = checked(parameter, items, given)
    if isinstance(value, Problem) or parameter.kind in NUMERIC:
        return value
    return [*dict.fromkeys(value)]


def _as_one(message: Utterance, parameter: Parameter, mentions: list[Mention]) -> Json | Problem:
    name = parameter.name
    # In "change 40 to 30", the old value is no rival of the new one.
    # Nor is it in "40 is too little, 60 please".
    news = [m for m in mentions if not _is_held(message, parameter, m)]
    if not (message.corrects or all(message.is_clause(m.start, m.end) for m in news)):
        news = mentions
    outcomes: dict[str, Json | Problem] = {}
    for mention in news or mentions:
        typed = message.quoted(mention.start, mention.end)
        outcome = checked(parameter, mention.meanings[name], typed)
        outcomes[outcome.given if isinstance(outcome, Problem) else show(outcome)] = outcome
    # In "2 adults and 2 children", the counts are equal and neither is the answer.
    if len(outcomes) == 1 and not (parameter.kind == "integer" and len(news) > 1):
        return next(iter(outcomes.values()))
    given = message.quoted(mentions[0].start, max(mention.end for mention in mentions))
    means_each = parameter.kind == "id" and _is_a_list(message, mentions)
    options = tuple(outcomes) if means_each else tuple(outcomes)[:_MOST_OPTIONS]
    return Problem(name, "several", given, options, means_each=means_each)


def _is_a_list(message: Utterance, mentions: Sequence[Mention]) -> bool:
    """Whether good values stand side by side, with nothing but "and" or a comma between them."""
    if any(isinstance(meaning, Problem) for m in mentions for meaning in m.meanings.values()):
        return False
    return all(message.is_joint(a.end, b.start, " ,，、") for a, b in pairwise(mentions))
