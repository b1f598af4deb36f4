"""`articles`: the read tool over a help centre."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Literal, Unpack
from urllib.parse import quote

from surefoot.errors import DefinitionError
from surefoot.jsonable import clip
from surefoot.text.language import load_language
from surefoot.tools.context import Context
from surefoot.tools.definition import Options, Tool
from surefoot.tools.verdicts import Refuse

if TYPE_CHECKING:
    from langchain_core.retrievers import RetrieverLike

    from surefoot.help_centre.files import Passage

_MOST_PASSAGES = 3
_MOST_EXAMPLES = 200
_LONGEST_DOCUMENT = 1500


def articles(
    source: "str | os.PathLike[str] | RetrieverLike",
    /,
    *,
    link: str = "{path}",
    description: str = "Use to answer a question from the help articles. Say only what they say.",
    embeddings: Literal["default"] | None = "default",
    **options: Unpack[Options],
) -> Tool[..., Any]:
    """A read tool that answers from a folder of Markdown, text and HTML, or from a retriever.

    `link` makes an article's address from its file's `{path}`, or its `{slug}`, which is the
    path without the suffix. `description` guides a model. `options` are those of `@tool`.
    """
    search: Callable[[str], Awaitable[list[str]]]
    titles: list[str] = []
    if isinstance(source, str | os.PathLike):
        search, titles = _over_folder(Path(source), link, embeddings)
    elif hasattr(source, "ainvoke"):
        search = partial(_retrieve, source)
    else:
        raise DefinitionError(f"articles needs a folder or a LangChain retriever, not {source!r}")

    async def search_articles(ctx: Context, question: str = "") -> dict[str, Any] | Refuse:
        if not (hits := await search(question.strip() or ctx.request)):
            return Refuse("no_article", _wording("no_article"))
        return {"passages": hits}

    search_articles.__doc__ = description
    defaults: Options = {
        "read_only": True,
        "fallback": True,
        "examples": titles,
        "label": _wording("search_articles"),
        "reply": "{result.passages[0]}",
    }
    return Tool(search_articles, defaults | options, {})


def _over_folder(
    folder: Path, link: str, embeddings: Literal["default"] | None
) -> tuple[Callable[[str], Awaitable[list[str]]], list[str]]:
    # The parsers and NumPy are slow to import.
    from surefoot.help_centre.files import read_folder
    from surefoot.help_centre.index import Index

    if embeddings not in ("default", None):
        raise DefinitionError('embeddings is "default" or None. For your own, pass a retriever')
    passages = read_folder(folder)
    hits = {passage: _quoted(passage, link) for passage in passages}
    index = Index(passages, use_encoder=embeddings is not None)

    async def search(question: str) -> list[str]:
        return [hits[p] for p in await asyncio.to_thread(index.search, question, _MOST_PASSAGES)]

    return search, list(dict.fromkeys(passage.title for passage in passages))[:_MOST_EXAMPLES]


def _quoted(passage: "Passage", link: str) -> str:
    path = quote(passage.path)
    try:
        made = link.format(path=path, slug=path.removesuffix(PurePosixPath(path).suffix))
    except (LookupError, ValueError, AttributeError) as error:
        raise DefinitionError(f"link {link!r} may use only {{path}} and {{slug}}") from error
    heading = ": ".join(filter(None, [passage.title, passage.heading]))
    return _lines(heading, passage.text, passage.url or made)


async def _retrieve(retriever: "RetrieverLike", question: str) -> list[str]:
    documents = [found for found in await retriever.ainvoke(question) if found.page_content.strip()]
    return [
        _lines(
            found.metadata.get("title"),
            clip(found.page_content.strip(), _LONGEST_DOCUMENT),
            next(filter(None, map(found.metadata.get, ("url", "link", "source"))), None),
        )
        for found in documents[:_MOST_PASSAGES]
    ]


def _lines(*parts: object) -> str:
    return "\n".join(str(part) for part in parts if part)


def _wording(key: str) -> dict[str, str]:
    return {code: load_language(code).table("wording")[key] for code in ("en", "zh")}
