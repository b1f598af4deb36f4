"""Changes to a slot that is already filled: "add bacon", "no olives", "the amount is wrong"."""

from collections.abc import Sequence
from itertools import islice

from surefoot.jsonable import Json
from surefoot.local.values.message import Mention, Utterance
from surefoot.text.acts import read_cues
from surefoot.tools.slots import Parameter

_MOST_CUES = 8
_LONGEST_FAULT = 50


def is_faulted(message: Utterance, parameter: Parameter) -> bool:
    """Whether the slot is named as the one to change."""
    talk, text = message.pack.talk, message.folded
    for cue in islice(message.cues[parameter.name].finditer(message.rest), _MOST_CUES):
        first, last = message.clause_around(*cue.span())
        if cue[0] in talk.links.root or cue[0] in talk.conjunctions.root:
            continue
        # Any sentence may speak of "the order" without wanting another one.
        others = (cues for name, cues in message.cues.items() if name != parameter.name)
        if parameter.names_a_record and any(cues.search(text[first:last]) for cues in others):
            continue
        is_led = talk.before_change.ending_at(text, cue.start())
        if is_led or talk.after_change.starting_at(text, cue.end()):
            return True
        is_passing = last - first > _LONGEST_FAULT or (parameter.names_a_record and message.asked)
        if not is_passing and read_cues(message.text[first:last], message.languages).faults:
            return True
    return False


def is_removed(message: Utterance, mention: Mention) -> bool:
    """Whether the nearest verb of the item's clause takes it off the list."""
    talk = message.pack.talk
    if talk.refusals.ending_at(message.folded, mention.start):
        return True
    first, last = _sentence_part(message, mention)
    before, after = message.rest[first : mention.start], message.rest[mention.end : last]
    verbs = [(m.end(), False) for m in talk.adds.finditer(before)]
    verbs += [(m.end(), True) for m in talk.removes.finditer(before)]
    for swap in talk.swaps.finditer(before):
        # The first item after "swap" goes, and the next one comes.
        is_first = message.is_free(first + swap.end(), mention.start)
        verbs.append((swap.end(), is_first))
    if verbs:
        return max(verbs)[1]
    verb = talk.removes.starting_at(after, 0) or talk.becomes.starting_at(after, 0)
    return verb is not None and (
        bool(talk.becomes.search(verb[0])) or message.is_filler(after[verb.end() :])
    )


def doubt_about(
    message: Utterance, parameter: Parameter, named: Sequence[Mention]
) -> tuple[int, int] | None:
    """The clause of an item of which something unknown is said, as in "hold the olives"."""
    held, talk = message.filled.get(parameter.name), message.pack.talk
    for mention in named if isinstance(held, list) and parameter.kind != "text" else ():
        first, last = _sentence_part(message, mention)
        rest = message.cues[parameter.name].remove(message.rest[first:last])
        is_new = mention.meanings[parameter.name] not in (held or ())
        is_edit = is_new and (message.corrects or talk.adds.search(rest) or talk.swaps.search(rest))
        if not (is_edit or message.is_filler(rest)):
            return first, last
    return None


def edited(
    message: Utterance, parameter: Parameter, added: Sequence[Json], removed: Sequence[Json]
) -> list[Json]:
    """The whole list after the message. Items named with no word of editing replace it."""
    held = message.filled.get(parameter.name)
    talk = message.pack.talk
    adds = talk.adds.search(message.rest) or talk.additions.starting_at(message.rest, 0)
    if not isinstance(held, list) or not (removed or adds):
        return list(added)
    gone = {str(item).casefold() for item in removed}
    return [*(item for item in held if str(item).casefold() not in gone), *added]


def _sentence_part(message: Utterance, mention: Mention) -> tuple[int, int]:
    """The item's clause, reaching back over the items that are listed before it."""
    first, last = message.clause_around(mention.start, mention.end)
    for other in sorted(message.mentions, key=lambda other: -other.start):
        if other.end <= mention.start and message.is_joint(other.end, mention.start, " 、"):
            first, mention = message.clause_around(other.start, other.end)[0], other
    return first, last
