"""`articles`: the read tool over a help centre."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from surefoot.errors import DefinitionError
from surefoot.jsonable import clip
from surefoot.text.language import load_language
from surefoot.tools.context import Context
from surefoot.tools.definition import Options, Tool
from surefoot.tools.verdicts import Refuse

if TYPE_CHECKING:
    from langchain_core.retrievers import RetrieverLike

MOST_PASSAGES = 3
_MOST_EXAMPLES = 200
_LONGEST_DOCUMENT = 1500

_Search = Callable[[str, Context], Awaitable[list[str]]]


def articles(
    source: "str | os.PathLike[str] | RetrieverLike",
    /,
    *,
    link: str = "{path}",
    description: str = "Use to answer a question from the help articles. Say only what they say.",
    embeddings: Literal["default"] | None = "default",
    **options: Unpack[Options],
) -> Tool[..., Any]:
    """A read tool that answers from a folder of help articles, or from a retriever.

    `link` makes an article's address from its file's `{path}`, or its `{slug}`, which is the
    path without the suffix. `description` guides a model. `options` are those of `@tool`.
    """
    search: _Search
    extras: Options = {}
    if isinstance(source, str | os.PathLike):
        search, extras = _over_folder(Path(source), link, embeddings)
    elif hasattr(source, "ainvoke"):
        search = partial(_retrieve, source)
    else:
        raise DefinitionError(f"articles needs a folder or a LangChain retriever, not {source!r}")

    async def search_articles(ctx: Context, question: str = "") -> dict[str, Any] | Refuse:
        if not (hits := await search(question.strip() or ctx.request, ctx)):
            return Refuse("no_article", _wording("no_article"))
        return {"passages": hits}

    search_articles.__doc__ = description
    defaults: Options = {
        "read_only": True,
        "fallback": True,
        "label": _wording("search_articles"),
        "reply": "{result.passages[0]}",
    }
    return Tool(search_articles, defaults | extras | options, {})


def _over_folder(
    folder: Path, link: str, embeddings: Literal["default"] | None
) -> tuple[_Search, Options]:
    # The parsers and NumPy are slow to import.
    from surefoot.help_centre.library import Library

    if embeddings not in ("default", None):
        raise DefinitionError('embeddings is "default" or None. For your own, pass a retriever')
    library = Library(folder, link, use_encoder=embeddings is not None)

    async def search(question: str, ctx: Context) -> list[str]:
        last = ctx._last_found if isinstance(ctx._last_found, dict) else {}
        last_quote = str(next(iter(last.get("passages", ())), ""))
        return await asyncio.to_thread(library.search, question, MOST_PASSAGES, last_quote)

    titles = dict.fromkeys(article.title for article in library.folder.articles)
    return search, {"examples": list(titles)[:_MOST_EXAMPLES], "prepare": library.prepare}


async def _retrieve(retriever: "RetrieverLike", question: str, ctx: Context) -> list[str]:
    documents = [found for found in await retriever.ainvoke(question) if found.page_content.strip()]
    return [
        _lines(
            found.metadata.get("title"),
            clip(found.page_content.strip(), _LONGEST_DOCUMENT),
            next(filter(None, map(found.metadata.get, ("url", "link", "source"))), None),
        )
        for found in documents[:MOST_PASSAGES]
    ]


def _lines(*parts: object) -> str:
    return "\n".join(str(part) for part in parts if part)


def _wording(key: str) -> dict[str, str]:
    return {code: load_language(code).table("wording")[key] for code in ("en", "zh")}
