"""Record a release's manual, packs and store in `frozen/`. Run it from this repository's root:

PYTHONPATH=CHECKOUT_OF_THE_RELEASE python -P tests/release/freeze.py

The manual replaces the last release's. A format's store is recorded once, and never again.
"""

import asyncio
import json
import os
import re
import shutil
import signal
import sqlite3
import sys
from contextlib import closing, suppress
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zipfile import ZIP_LZMA, ZipFile

import surefoot

# The package comes from the release, and the programs come from this checkout.
sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.release.desk import Crash, Desk
from tests.release.workshop import Kill, Workshop

CHECKOUT = Path(surefoot.__file__).parents[1]
FROZEN = Path(__file__).with_name("frozen")
CODE = re.compile(r"^```python\n.*?^```\n", re.MULTILINE | re.DOTALL)


class FatalWrites(list):
    def append(self, write):
        os.kill(os.getpid(), signal.SIGKILL)


def die_in_write(program, name, db, move):
    asyncio.run(program(name, db, writes=FatalWrites()).make(move))


async def record(program, name, db):
    desk = program(name, db)
    async with desk.agent:
        for move in desk.conversation.stored:
            if isinstance(move, Crash):
                dies = patch("surefoot.runtime.turn.commit", side_effect=surefoot.StoreError)
                with dies, suppress(surefoot.StoreError):
                    await desk.make(move.move)
            elif isinstance(move, Kill):
                await desk.agent.close()  # An open connection must not cross a fork.
                worker = get_context("fork").Process(
                    target=die_in_write, args=(program, name, db, move.move)
                )
                worker.start()
                worker.join()
                assert worker.exitcode == -signal.SIGKILL
            else:
                await desk.make(move)
        return await desk.contents()


def freeze_store():
    with TemporaryDirectory() as scratch:
        db = f"{scratch}/desk.db"
        contents = {
            name: asyncio.run(record(program, name, db))
            for program in (Desk, Workshop)
            for name in program.conversations
        }
        with closing(sqlite3.connect(db)) as connection:
            # The dead workers' leases have lapsed, whatever the clock says when a test runs.
            connection.execute("UPDATE surefoot_sessions SET lease_until = 1 WHERE lease_until > 0")
            [version] = connection.execute("SELECT version FROM surefoot_format").fetchone()
            dump = "\n".join(connection.iterdump())  # PostgreSQL reads this SQL too.
    folder = FROZEN / f"format_{version}"
    folder.mkdir()
    with ZipFile(folder / "store.zip", "x", ZIP_LZMA) as archive:
        archive.writestr("contents.json", json.dumps(contents, indent=1))
        archive.writestr("dump.sql", dump)
    with ZipFile(folder / "packs.zip", "x", ZIP_LZMA) as archive:
        packs = CHECKOUT / "surefoot/text/packs"
        for file in sorted(packs.glob("*/*.toml")):
            archive.write(file, file.relative_to(packs))


def freeze_manual():
    shutil.rmtree(FROZEN / "manual", ignore_errors=True)
    (FROZEN / "manual").mkdir()
    for page in [*CHECKOUT.glob("README*.md"), *CHECKOUT.glob("docs/*.md")]:
        if blocks := CODE.findall(page.read_text("utf-8")):
            (FROZEN / "manual" / page.name).write_text("\n".join(blocks), "utf-8")


if __name__ == "__main__":
    freeze_manual()
    freeze_store()
