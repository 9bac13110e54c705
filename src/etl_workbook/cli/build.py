import click


@click.command()
@click.argument("lessons", nargs=-1)
@click.option("--check", is_flag=True, help="Change nothing, and fail if a notebook differs from its source.")
@click.option("--rerun", is_flag=True, help="Run the solved notebooks again even if their sources are unchanged.")
def command(lessons: tuple[str, ...], check: bool, rerun: bool) -> None:
    """Make both editions of each notebook from solutions/source."""
    from etl_workbook import paths
    from etl_workbook.course import build, catalog

    entries = catalog.select(lessons)
    if not (paths.CONTENT / "pyproject.toml").exists():
        raise click.ClickException("`build` works in a checkout. For a fresh copy, use `workbook new DIR`.")
    if not check:
        for line in build.build(entries, paths.CONTENT, rerun):
            click.echo(line)
    elif problems := build.problems(entries, paths.CONTENT):
        raise click.ClickException("\n".join([*problems, "Edit solutions/source only, then run `workbook build`."]))
    else:
        click.echo(f"Both editions of {len(entries)} notebooks match their sources.")
