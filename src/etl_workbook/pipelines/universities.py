"""Hipolabs' universities: one answer, no id, and names that repeat."""

from pydantic import AliasPath, BaseModel, ConfigDict, Field

from etl_workbook.etl.paging import one_page
from etl_workbook.etl.pipeline import Pipeline


class University(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    name: str = Field(min_length=1)
    domain: str = Field(min_length=1, validation_alias=AliasPath("domains", 0))
    country: str
    alpha_two_code: str = Field(min_length=2, max_length=2)
    # No default: the field may be null, but if it is missing the source has renamed it.
    state: str | None = Field(validation_alias="state-province")
    domains: list[str]
    web_pages: list[str]


pipeline = Pipeline("universities", one_page, University, key=("name", "domain"), mode="snapshot")
