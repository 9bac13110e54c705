"""REST Countries, from the retired v3.1 or from v5, which pages and needs a key."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from etl_workbook.etl.fetch import Client, FetchError
from etl_workbook.etl.pages import Page
from etl_workbook.etl.paging import Paging
from etl_workbook.etl.pipeline import Pipeline

V5 = Paging("data.objects", "limit", 100, offset_param="offset", total="data.meta.total", id="codes.alpha_3")


class Country(BaseModel):
    cca3: str = Field(pattern="^[A-Z]{3}$", validation_alias=AliasChoices("cca3", AliasPath("codes", "alpha_3")))
    cca2: str | None = Field(validation_alias=AliasChoices("cca2", AliasPath("codes", "alpha_2")))
    country: str = Field(
        min_length=1, validation_alias=AliasChoices(AliasPath("name", "common"), AliasPath("names", "common"))
    )
    region: str
    population: int = Field(ge=0)


def pages(client: Client, url: str) -> Iterator[Page]:
    if not re.search(r"/v5\b", urlsplit(url).path):
        try:
            # v3.1 needs no key, so it is shown none.
            with replace(client, token=None) as anonymous:
                answer = anonymous.get(url, {"fields": "cca3,cca2,name,region,population"})
        except FetchError as error:
            if error.status != 401:
                raise
        else:
            if not (isinstance(answer.json, dict) and answer.json.get("data")):
                yield Page.of(answer, "")
                return
    yield from V5(client, url)


pipeline = Pipeline("countries", pages, Country, key="cca3", mode="snapshot")
