import click


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("jupyter_options", nargs=-1, type=click.UNPROCESSED)
def command(jupyter_options: tuple[str, ...]) -> None:
    """Open JupyterLab where you left off, with everything running.

    Options such as --no-browser and --port go to JupyterLab.
    """
    from etl_workbook.course.lab import run_lab

    raise SystemExit(run_lab(jupyter_options))
