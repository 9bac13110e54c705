"""The pages and files that commands fill in."""

import json

import jinja2

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("etl_workbook"), autoescape=jinja2.select_autoescape(), keep_trailing_newline=True
)
TEMPLATES.filters["toml"] = lambda text: json.dumps(text, ensure_ascii=False)  # TOML quotes text as JSON does


def fill(template: str, **values: object) -> str:
    return TEMPLATES.get_template(template).render(values)
