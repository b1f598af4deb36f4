"""How `frozen/` was made from a checkout of the release, commit 0440838. It is never made again.

PYTHONPATH=CHECKOUT python tests/release/freeze.py
"""

import asyncio
import json
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zipfile import ZIP_LZMA, ZipFile

from desk import CONVERSATIONS, Crash, Desk

import surefoot

CHECKOUT = Path(surefoot.__file__).parents[1]
FROZEN = Path(__file__).with_name("frozen")
CODE = re.compile(r"^```python\n.*?^```\n", re.MULTILINE | re.DOTALL)


async def converse(db):
    contents = {}
    for name, conversation in CONVERSATIONS.items():
        desk = Desk(name, db)
        async with desk.agent:
            for move in conversation.stored:
                if isinstance(move, Crash):
                    dies = patch("surefoot.runtime.turn.commit", side_effect=surefoot.StoreError)
                    with dies, suppress(surefoot.StoreError):
                        await desk.make(move.move)
                else:
                    await desk.make(move)
            contents[name] = await desk.contents()
    return contents


def main():
    FROZEN.mkdir()
    shutil.copy(CHECKOUT / "tests/surface.txt", FROZEN)
    for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]:
        if blocks := CODE.findall(page.read_text("utf-8")):
            (FROZEN / page.name).write_text("\n".join(blocks), "utf-8")
    with ZipFile(FROZEN / "packs.zip", "x", ZIP_LZMA) as archive:
        packs = CHECKOUT / "surefoot/understanding/packs"
        for file in sorted(packs.glob("*/*.toml")):
            archive.write(file, file.relative_to(packs))
    with TemporaryDirectory() as folder, ZipFile(FROZEN / "store.zip", "x", ZIP_LZMA) as archive:
        contents = asyncio.run(converse(db := f"{folder}/desk.db"))
        archive.writestr("contents.json", json.dumps(contents, indent=1))
        with closing(sqlite3.connect(db)) as connection:
            archive.writestr(
                "dump.sql", "\n".join(connection.iterdump())
            )  # PostgreSQL reads it too


if __name__ == "__main__":
    main()
