"""The `workbook` command. Each public module here is one subcommand, named `command`.

Modules import their libraries inside the command, so that `workbook --help` stays quick.
"""

import importlib
import pkgutil
from typing import Any

import click

from etl_workbook import interrupts, start_up
from etl_workbook.disks import full_disk_message
from etl_workbook.errors import WorkbookError
from etl_workbook.quick_start import collect_seldom


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of our output has gone
        except Exception as error:
            if (message := full_disk_message(error)) or isinstance(error, WorkbookError | OSError):
                raise click.ClickException(message or str(error)) from None
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="etl-workbook")
def main() -> None:
    """Learn data pipelines in Jupyter. Start with `workbook lab`."""
    interrupts.listen()
    interrupts.leave_if_asked()
    start_up.print_any_letter()
    start_up.allow_many_files()
    collect_seldom()
