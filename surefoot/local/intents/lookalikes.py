"""Messages that have the words of a write and do not ask for it, such as "I got my refund".

A classifier reads by likeness, and can't tell these from requests. Their form can: the packs list
the forms of a report, a query and an opposite. A form that the tool's own examples use is a request
after all, as "I've moved" is to a tool that changes an address.
"""

import re
from collections.abc import Collection

from surefoot.local.intents.vocabulary import Intent, Vocabulary

_FIRST_WORD = re.compile(r"[a-z]{3,}(?= |$)")
_IDEOGRAPH = re.compile(r"[\u4e00-\u9fff]")


class Lookalikes:
    """The forms that cast doubt on one write."""

    def __init__(self, intent: Intent, vocabulary: Vocabulary, others: Collection[str]) -> None:
        self._vocabulary = vocabulary
        examples = [vocabulary.plain(example) for example in intent.examples]
        openers = (found[0] for example in examples if (found := _FIRST_WORD.match(example)))
        own = {*intent.name.lower().split("_"), *openers, *_leading_verbs(examples)}
        own -= vocabulary.small_words
        stems = [re.escape(word.removesuffix("e")) for word in own]
        irregular = [past for past, verb in vocabulary.irregular.items() if verb in own]
        rivals = {name.lower().split("_")[0] for name in others} - own
        words = {
            "<own>": map(re.escape, own),
            "<done>": [*(rf"{stem}\w?ed" for stem in stems), *irregular],
            "<rival>": map(re.escape, rivals),
        }
        choices = {name: f"(?:{'|'.join(sorted(each)) or '(?!)'})" for name, each in words.items()}
        self._forms = {
            re.compile(re.sub("|".join(choices), lambda name: choices[name[0]], form)): doubt
            for doubt, forms in (("opposite", vocabulary.opposites), ("aside", vocabulary.asides))
            for form in forms
        }
        self._usual = {use for example in examples for use in self._uses(example)}

    def doubt(self, clause: str) -> str | None:
        """Why a clause is no plain request for this write: `opposite`, or `aside`."""
        unusual = self._uses(self._vocabulary.plain(clause)) - self._usual
        return max((self._forms[form] for form, _ in unusual), default=None)

    def _uses(self, plain: str) -> set[tuple[re.Pattern[str], str]]:
        """Each form in the text, with the word that its first group marks as telling."""
        matches = (match for form in self._forms for match in form.finditer(plain))
        return {(match.re, "".join(match.groups("")[:1])) for match in matches}


def _leading_verbs(examples: list[str]) -> set[str]:
    """Chinese marks no words. An ideograph that opens an example and is in half is the verb."""
    chinese = [example for example in examples if _IDEOGRAPH.search(example)]
    openers = {example[0] for example in chinese if _IDEOGRAPH.match(example)}
    return {o for o in openers if sum(o in example for example in chinese) >= len(chinese) / 2}
