"""The kinds of free text, by a slot's name, and the everyday speech that some of them rule out."""

from surefoot.local.values.cues import name_words
from surefoot.local.values.message import Utterance
from surefoot.local.values.shape import Topic
from surefoot.tools.slots import Parameter

NO_TOPIC = Topic()
PAYEES = {"recipient", "payee", "beneficiary", "receiver"}
_PEOPLE = PAYEES | {
    "guest", "patient", "passenger", "holder", "cardholder", "customer", "contact", "driver",
    "traveller", "traveler", "person", "owner", "member", "attendee", "surname", "firstname",
    "lastname", "fullname",
}  # fmt: skip
_PARTS_OF_A_NAME = {"full", "first", "last", "middle", "given", "family", "legal", "new", "your"}
_PLACES = {"city", "town", "country", "destination", "origin", "airport", "station", "street"}
_PROSE = {
    "reason", "note", "notes", "description", "message", "comment", "comments", "details", "text",
    "problem", "issue", "feedback", "query", "question", "summary", "complaint", "review", "why",
}  # fmt: skip


def topic_of(message: Utterance, parameter: Parameter) -> Topic:
    """What the packs know of this kind of text, by the last word of the slot's name."""
    return message.pack.text.topics.get(kind_of(parameter), NO_TOPIC)


def is_person(parameter: Parameter) -> bool:
    """Whether a slot holds a person's name, as `recipient` does and `company_name` does not."""
    *qualifiers, last = name_words(parameter.name) or [""]
    if last == "name":
        return not qualifiers or qualifiers[-1] in _PEOPLE | _PARTS_OF_A_NAME
    return last in _PEOPLE or parameter.name == "name_on_card"


def is_proper(parameter: Parameter) -> bool:
    """Whether a text slot holds a name, an address or a place, of which speech is no part."""
    return is_person(parameter) or kind_of(parameter) in ("address", "place")


def takes_prose(parameter: Parameter) -> bool:
    """Whether any sentence could be the slot's value, as even an insult could be a reason."""
    return parameter.kind == "text" and not _PROSE.isdisjoint(name_words(parameter.name))


def speech_in(message: Utterance, start: int, end: int) -> list[tuple[int, int]]:
    """The everyday words in a stretch. A capital that opens no sentence marks a proper noun."""
    text, spans = message.text, []
    for match in message.pack.text.speech.finditer(message.folded[start:end]):
        first, last = start + match.start(), start + match.end()
        is_titled = text[first:last].istitle() and match[0][:2] not in ("i", "i'")
        is_code = (
            last - first == 2 and text[first:last].isupper() and "," in text[first - 2 : first]
        )
        if not (is_code or (is_titled and (first > start or text[last + 1 : last + 2].isupper()))):
            spans.append((first, last))
    return spans


def kind_of(parameter: Parameter) -> str:
    """What sort of text a slot takes, by the last word of its name."""
    last = "".join(name_words(parameter.name)[-1:])
    return "place" if last in _PLACES else last
