import click


@click.command()
@click.argument("lessons", nargs=-1)
def command(lessons: tuple[str, ...]) -> None:
    """Show which exercises are right, and what to do next.

    Lists each exercise of the lessons that you name or are partway through.
    """
    from etl_workbook.course import catalog, progress

    course = catalog.current()
    for entry in course.select(lessons):
        verdicts = progress.verdicts(entry)
        states = list(verdicts.values())
        counts = [f"{states.count(state)} {state}" for state in progress.VERDICTS if state in states]
        click.echo(f"{entry.name:56}{', '.join(counts)}")
        if lessons or set(states) not in ({"right"}, {"not tried"}):
            for name, verdict in verdicts.items():
                click.echo(f"    {verdict:11}{name}")
    if upcoming := progress.next_up(course):
        click.echo(f"\nNext: {upcoming[1]} in {upcoming[0].label.lower()}.")
    else:
        click.echo("\nEvery exercise is done.")
