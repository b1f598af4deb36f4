"""`surefoot init`."""

import shlex
from pathlib import Path

import click

from surefoot.errors import SurefootError

_STARTER = Path(__file__).parent / "starter"


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
def init(folder: Path) -> None:
    """Write a small working agent, with a test, into FOLDER."""
    files = {folder / source.stem: source for source in sorted(_STARTER.glob("*.template"))}
    if taken := [str(path) for path in files if path.exists()]:
        raise SurefootError(f"{' and '.join(taken)} would be overwritten: choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, source in files.items():
        path.write_bytes(source.read_bytes())
    move = "" if folder == Path() else f"  cd {shlex.quote(str(folder))}\n"
    click.echo(f"Wrote {', '.join(map(str, files))}. Next:\n{move}  surefoot chat desk:agent")
    click.echo("  pip install pytest && pytest")


COMMANDS = (init,)
