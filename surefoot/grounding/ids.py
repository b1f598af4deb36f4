"""Ids and links: each must come from a tool, the host or the customer."""

import re
from collections.abc import Iterator

from surefoot.grounding.evidence import Claim, Grounds, searchable
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import Token, has


def check_ids(
    sentences: list[Sentence], evidence: Grounds, *, is_readable: bool
) -> Iterator[Claim]:
    """A claim for each id and link in the reply, held against the evidence."""
    cited = {
        sentence.words(token): pattern
        for sentence in sentences
        for token, pattern in _cited(sentence, is_readable=is_readable)
    }
    if not cited:
        return
    texts = [(fact.ref, fact.text) for fact in reversed(evidence.facts)]
    texts += [
        ("host", searchable([evidence.instructions, *evidence.writes.values(), *evidence.given]))
    ]
    texts += [("customer", searchable(list(evidence.said)))]
    for text, pattern in cited.items():
        origin = next((ref for ref, held in texts if re.search(pattern, held)), None)
        yield Claim(
            kind="citation" if text.lower().startswith(("http", "www.")) else "id",
            text=text,
            verdict="supported" if origin else "unsupported",
            evidence=origin,
            why=f"{text} comes from {origin}"
            if origin
            else f"no tool returned {text}, and the customer did not give it",
        )


def _cited(sentence: Sentence, *, is_readable: bool) -> Iterator[tuple[Token, str]]:
    """Each id and link that is no mere example, with the pattern that finds its source."""
    is_example = sentence.lead is not None and sentence.lead.has("example")
    for at, token in enumerate(sentence.tokens):
        before = sentence.tokens[max(at - 4, 0) : at]
        is_example = is_example or token.has("example")
        if token.kind == "url":
            link = re.escape(token.text.split("://")[-1].removeprefix("www.").rstrip("/"))
            yield token, rf"(?<![a-z0-9-]){link}/?(?![a-z0-9/_-]|\.[a-z0-9])"
        elif token.kind == "id" and not (is_example or has(before[-2:], "sample")):
            # In an unknown language, a few digits may be a card's last ones with no word to say so.
            is_ending = has(before, "ending") or (token.text.isdecimal() and not is_readable)
            yield token, id_pattern(token.text, is_ending=is_ending)


def id_pattern(code: str, *, is_ending: bool = False) -> str:
    """What finds an id however it is punctuated, but not inside a longer one."""
    first, *rest = [re.escape(character) for character in code if character.isalnum()]
    opens = "" if is_ending else rf"(?<![{'0-9' if first.isdigit() else 'a-z'}].)"
    closes = "(?![0-9])" if code[-1].isdigit() else "(?![a-z0-9])"
    return r"[-_ .+@()]{0,2}".join([first + opens, *rest]) + closes
