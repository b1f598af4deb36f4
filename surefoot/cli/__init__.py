"""The `surefoot` command: a thin mirror of the library.

Commands import the library only when they run, so that `--help` is quick.
"""

from typing import Any

import click

from surefoot.cli.chat import demo
from surefoot.cli.terminal import printable
from surefoot.errors import SurefootError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SurefootError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Commands, commands=[demo])
@click.version_option(package_name="surefoot")
def main() -> None:
    """Customer-service agents that act."""
