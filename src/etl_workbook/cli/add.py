import click


@click.command()
@click.argument("name")
def command(name: str) -> None:
    """Start a lesson in this course, with one exercise to copy from.

    NAME is a number and some words, such as 60_our_exam.
    """
    from etl_workbook.course import catalog
    from etl_workbook.publishing.new_lesson import add_lesson

    entry = add_lesson(catalog.editable(), name)
    short = entry.slug.removeprefix("lesson_")
    click.echo(f"Edit lesson.py, checks.py and answers.py in {entry.folder}.")
    click.echo(f"Then run `workbook verify {short}` and `workbook build {short}`.")
