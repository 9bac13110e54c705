import click


@click.command()
@click.argument("lessons", nargs=-1)
@click.option("--check", is_flag=True, help="Change nothing, and fail if a notebook differs from its source.")
@click.option("--rerun", is_flag=True, help="Run the solved notebooks again even if their sources are unchanged.")
@click.option("--times", is_flag=True, help="Change nothing, and estimate a beginner's minutes for each sitting.")
def command(lessons: tuple[str, ...], check: bool, rerun: bool, times: bool) -> None:
    """Make both editions of each notebook from lessons/."""
    from etl_workbook.course import catalog
    from etl_workbook.publishing import build

    entries = catalog.editable().select(lessons)
    if times:
        from etl_workbook.publishing import sittings

        click.echo("\n".join(map(sittings.describe, entries)))
    elif not check:
        for line in build.build(entries, rerun):
            click.echo(line)
    elif problems := build.problems(entries):
        raise click.ClickException("\n".join([*problems, "Edit the files in lessons/, then run `workbook build`."]))
    else:
        click.echo(f"Both editions of {len(entries)} notebooks match their sources.")
