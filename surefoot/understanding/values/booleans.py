"""Yes and no: as the answer to a slot's question, or as "with" and "without" the slot's name."""

from surefoot.tools.text import versions
from surefoot.understanding.values.message import CLAUSE_END, Message, name_words, phrases_of


def find(message: Message) -> None:
    talk = message.pack.talk
    for parameter in message.wanting("boolean"):
        name = " ".join(w for w in name_words(parameter) if not talk.filler.search(w))
        labels = versions(parameter.slot.label) if parameter.slot.label else []
        if "?" not in message.folded:
            for match in phrases_of((name, *labels)).finditer(message.rest):
                clause = CLAUSE_END.split(message.folded[max(0, match.start() - 40) : match.end()])
                wanted = not talk.no.search(clause[-1])
                refusal = talk.negations.before(
                    message.folded, match.start()
                ) or talk.refusals.before(message.folded, match.start())
                start = refusal.start() if refusal else match.start()
                message.take(start, match.end(), {parameter.name: wanted})
        if message.asked == parameter.name:
            _find_answer(message, parameter.name)


def _find_answer(message: Message, name: str) -> None:
    """Only a first clause that is nothing but a yes or a no counts: "no idea" is neither."""
    talk = message.pack.talk
    clause = CLAUSE_END.split(message.rest, maxsplit=1)[0]
    if message.rest[len(clause) : len(clause) + 1] == "?" or (
        message.mentions and message.corrects
    ):
        return
    for value, words in ((True, talk.yes), (False, talk.no)):
        if words.search(clause) and talk.filler.remove(words.remove(clause)).strip(" .\0") == "":
            message.take(0, len(clause), {name: value})
            return
