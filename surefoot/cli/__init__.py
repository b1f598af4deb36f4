"""The `surefoot` command: a thin mirror of the library.

Commands import the library only when they run, so that `--help` is quick.
"""

from typing import Any

import click

from surefoot.cli import (
    articles,
    backend,
    chat,
    debugging,
    drafting,
    evaluating,
    judging,
    launching,
    looking,
    project,
    reports,
    serving,
    staff,
    upkeep,
)
from surefoot.cli.terminal import printable
from surefoot.errors import SurefootError


class _OneLineErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click then ends quietly, as it should in a pipe to `head`.
        except (SurefootError, OSError) as error:
            raise click.ClickException(printable(" ".join(str(error).split()))) from error


_MODULES = (
    chat, serving, project, looking, staff, launching, reports, backend, upkeep,
    debugging, drafting, evaluating, judging, articles,
)  # fmt: skip
_COMMANDS = [command for module in _MODULES for command in module.COMMANDS]


@click.group(cls=_OneLineErrors, commands=_COMMANDS)
@click.version_option(package_name="surefoot")
def main() -> None:
    """Customer-service agents that act.

    TARGET names an agent: `module:name`, `file.py:name`, or `demo:FILE` for the demo's database.
    """
