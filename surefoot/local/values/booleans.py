"""Yes and no: as the answer to a slot's question, or as "with" and "without" the slot's name."""

from surefoot.local.values.cues import name_words, slot_labels
from surefoot.local.values.message import CLAUSE_END, Utterance
from surefoot.local.values.wordlists import wordlist_of
from surefoot.text.folding import TAKEN
from surefoot.tools.slots import Parameter

_CLAUSE_REACH = 40


def find(message: Utterance) -> None:
    """Take each yes-or-no value that the message names, or gives as its answer."""
    for parameter in message.wanting("boolean"):
        if "?" not in message.folded:
            _find_named(message, parameter)
        if message.asked == parameter.name:
            _find_answer(message, parameter.name)


def _find_named(message: Utterance, parameter: Parameter) -> None:
    talk, text = message.pack.talk, message.folded
    name = " ".join(word for word in name_words(parameter.name) if not talk.filler.search(word))
    for match in wordlist_of((name, *slot_labels(parameter))).finditer(message.rest):
        start, end = match.span()
        clause = CLAUSE_END.split(text[max(0, start - _CLAUSE_REACH) : end])[-1]
        if refusal := talk.negations.ending_at(text, start) or talk.refusals.ending_at(text, start):
            start = refusal.start()
        message.take(start, end, {parameter.name: not talk.no.search(clause)})


def _find_answer(message: Utterance, name: str) -> None:
    """Only a first clause that is nothing but a yes or a no counts: "no idea" is neither."""
    talk = message.pack.talk
    clause = CLAUSE_END.split(message.rest, maxsplit=1)[0]
    if message.rest.startswith("?", len(clause)) or (message.mentions and message.corrects):
        return
    for value, words in ((True, talk.yes), (False, talk.no)):
        rest = talk.filler.remove(words.remove(clause)).strip(" ." + TAKEN)
        if words.search(clause) and not rest:
            message.take(0, len(clause), {name: value})
            return
