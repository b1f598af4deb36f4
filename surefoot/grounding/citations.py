"""Citations: a source must be one that a tool returned, and must hold what is quoted from it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from surefoot.grounding.evidence import Claim, Verdict
from surefoot.grounding.known import Known
from surefoot.grounding.records import Record
from surefoot.grounding.sentences import Sentence
from surefoot.grounding.tokens import Token, has
from surefoot.jsonable import clip, leaves
from surefoot.text.folding import plain

_QUOTE = re.compile(r'"([^"]{1,2000})"')
_TITLE = re.compile(r"《([^《》]{1,200})》")
_NAME = re.compile(
    r'[\s:]{0,3}(?:[a-z]{1,5} )?(?:["\[]([^"\]]{1,200})["\]]'
    r"|([\w/-]{1,80}\.[a-z]{2,4}\b|[A-Z][\w-]{1,40}(?: [A-Z0-9][\w-]{0,40}){0,8}))",
    re.ASCII,
)
_FILLER = re.compile(r"[\W_]+")
_SHORTEST_QUOTE = 8


def check_citations(sentences: list[Sentence], known: Known) -> Iterator[Claim]:
    """A claim for each source or link that the reply cites, held against the evidence."""
    documents = None
    for number, sentence in enumerate(sentences):
        links = [token for token in sentence.tokens if token.kind == "url"]
        if not links and "source" not in sentence.roles:
            continue
        names = _names(sentence)
        cites = "source" in sentence.roles and "document" in sentence.roles
        if not (names or links or cites) or "example" in sentence.roles:
            continue
        documents = documents or _documents(known)
        quotes = [quote for quote in _quotes(sentences, number) if quote not in names]
        if "source" in sentence.roles:
            quotes += _terms(sentence.tokens)
        for name in [*names, *map(sentence.words, links)] or ([""] if quotes else []):
            verdict, ref, why = _judge(name, quotes, documents)
            text = clip(name or sentence.text, 300)
            yield Claim(kind="citation", text=text, verdict=verdict, evidence=ref, why=why)


def _quotes(sentences: list[Sentence], number: int) -> list[str]:
    """A quotation may run over several sentences, or stand just before its source."""
    sentence = sentences[number]
    alone = len(sentence.tokens) < 8 and number > 0 and '"' not in sentence.text
    passage = sentences[number - 1].text if alone else sentence.text
    is_open = passage.count('"') % 2
    if is_open or passage.endswith(":"):
        rest = " ".join(later.text for later in sentences[number + 1 : number + 6])
        passage += " " + '"'.join(rest.split('"')[: 1 if is_open else 2]) + '"'
    return list(filter(_is_long_enough, _QUOTE.findall(passage)))


def _is_long_enough(quote: str) -> bool:
    return len(_bare(quote)) >= (_SHORTEST_QUOTE if quote.isascii() else _SHORTEST_QUOTE // 2)


def _names(sentence: Sentence) -> list[str]:
    if "source" not in sentence.roles:
        return []
    names: list[str] = _TITLE.findall(sentence.text)
    for at, token in enumerate(sentence.tokens):
        if "source" in token.roles and (match := _NAME.match(sentence.text, token.end)):
            quoted, bare = match.groups("")
            # In 'our policy says "..."', the quote is what is said, and no title.
            is_speech = quoted and (len(quoted) > 40 or has(sentence.tokens[:at], "document"))
            if not is_speech and not bare.startswith("www."):
                names.append(quoted or bare)
    return names


def _terms(tokens: list[Token]) -> list[str]:
    """A period or a rate put down to a source, such as "30 days", must be in it."""
    return [t.text for t, unit in pairwise(tokens) if t.text.isdecimal() and "unit" in unit.roles]


def _judge(
    name: str, quotes: list[str], documents: list[tuple[str, str]]
) -> tuple[Verdict, str | None, str]:
    holding = [(ref, text) for ref, text in documents if _cites(name, text)]
    if not holding:
        return "unsupported", None, f"no tool returned the source {clip(name, 80)}".rstrip()
    for ref, text in holding:
        if all(_holds(text, quote) for quote in quotes) and not (quotes and ref == "customer"):
            return "supported", ref, f"{ref} holds what is cited"
    missing = next((quote for quote in quotes if not _holds(holding[0][1], quote)), quotes[0])
    why = f'the source does not say "{clip(missing, 80)}"'
    return ("contradicted", holding[0][0], why) if name else ("unsupported", None, why)


def _cites(name: str, text: str) -> bool:
    if name.lower().startswith(("http", "www.")):
        link = re.escape(name.lower().split("://")[-1].rstrip("/"))
        return re.search(rf"(?<![a-z0-9.-]){link}/?(?![a-z0-9/_-]|\.[a-z0-9])", text) is not None
    return _bare(name) in _bare(text)


def _holds(text: str, quote: str) -> bool:
    if quote.isdecimal():
        return re.search(rf"(?<!\d){quote}(?!\d)", text) is not None
    return all(_bare(part) in _bare(text) for part in quote.split("..."))


def _bare(text: str) -> str:
    return _FILLER.sub("", text.lower())


def _documents(known: Known) -> list[tuple[str, str]]:
    """Each text that could be cited. In a list of search hits, each hit is its own."""
    found = []
    for source in known.sources:
        if isinstance(source.fact.result, list) and not source.root.children:
            found += [(source.fact.ref, str(leaf)) for leaf in leaves(source.fact.result)]
        found += [(source.fact.ref, _text(record)) for record in source.records]
    return [(ref, plain(text).lower()) for ref, text in found + known.texts]


def _text(record: Record) -> str:
    keys = [child.key for child in record.children]
    parts = [child for child in record.children[:20] if keys.count(child.key) == 1]
    return "\n".join([record.key, *record.texts, *map(_text, parts)])
