"""The pages that `run`, `grade` and `handout` fill in."""

import jinja2

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("etl_workbook.course"), autoescape=True)
