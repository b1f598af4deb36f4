"""Writing a language's translations out as a pack, for a person to correct and ship."""

import json
from collections.abc import Mapping
from pathlib import Path

from surefoot.errors import SurefootError
from surefoot.runtime.worker import Worker
from surefoot.text.locales import language_of
from surefoot.text.templates import pick, version_in
from surefoot.text.translations import Translations
from surefoot.translation.translator import ModelTranslator

_UNREVIEWED = "# A model's translations. Remove this line once a person has reviewed them."


async def write_pack(worker: Worker, tag: str, parent: Path) -> tuple[Path, list[str]]:
    """Write the pack into a new folder in `parent`. Returns it, and the texts left as they were."""
    services, translator, book = worker.services, ModelTranslator(), worker.services.phrasebook
    if (language := language_of(tag)) is None:
        raise SurefootError(f"LANGUAGE must be a known code such as de, not {tag!r}")
    if (folder := parent / language).exists():
        raise SurefootError(f"{folder} exists, and may hold corrections: move it, or give --out")
    if not services.translator:
        raise SurefootError("translating takes a reviewer: give the agent a model or a reviewer")
    # A pack also serves staff, so it holds the wording of cases too.
    for_staff = [text["en"] for key, text in book.texts.items() if key.startswith("case_")]
    originals = list(dict.fromkeys([*translator.originals(services, language), *for_staff]))
    made = (await translator.fetch(services.models, worker.db, language, originals)).texts
    if not made:
        raise SurefootError("the reviewer's model did not translate the texts")
    known = Translations(language, made | book.shipped.get(language, {}))
    own = [
        pick(x, language) for x in translator.host_texts(services) if not version_in(x, language)
    ]
    folder.mkdir(parents=True)
    _write(folder / "wording.toml", {key: known.template(text) for key, text in book.texts.items()})
    _write(folder / "translations.toml", {x: known.known[x] for x in own if x in known.known})
    return folder, [original for original, text in made.items() if text == original]


def _write(path: Path, table: Mapping[str, str]) -> None:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")

    lines = [f"{quoted(key)} = {quoted(text)}" for key, text in table.items()]
    path.write_text("\n".join([_UNREVIEWED, *lines, ""]), encoding="utf-8")
