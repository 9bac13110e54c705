"""Faker API's persons. Its ids restart at 1 in every answer, so a person is known by a hash of the content."""

import hashlib
import json
import re
from collections.abc import Iterator
from datetime import date
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pydantic import AliasChoices, AliasPath, BaseModel, EmailStr, Field, computed_field, field_validator

from etl_workbook.etl.fetch import Client, FetchError
from etl_workbook.etl.pages import Page
from etl_workbook.etl.pipeline import Pipeline

MOST_IN_AN_ANSWER = 1000


def in_address(*spellings: str) -> Any:
    return Field(validation_alias=AliasChoices(*(AliasPath("address", name) for name in spellings)))


class Person(BaseModel):
    firstname: str = Field(min_length=1)
    lastname: str = Field(min_length=1)
    email: EmailStr
    phone: str | None
    birthday: date
    gender: str | None
    website: str | None
    image: str | None
    street: str | None = in_address("street")
    city: str | None = in_address("city")
    zipcode: str | None = in_address("zipcode")
    country: str | None = in_address("country")
    country_code: str | None = in_address("country_code", "county_code")
    latitude: float | None = in_address("latitude")
    longitude: float | None = in_address("longitude")

    @field_validator("birthday", mode="before")
    @classmethod
    def is_a_past_date(cls, text: Any) -> date:
        # Left to itself, Pydantic reads "0" as Unix seconds, and gives 1970.
        if not (isinstance(text, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", text)):
            raise ValueError("should be a date written as YYYY-MM-DD")
        if (birthday := date.fromisoformat(text)) > date.today():
            raise ValueError("should not be in the future")
        return birthday

    @computed_field  # type: ignore[prop-decorator]
    @property
    def content_hash(self) -> str:
        return hashlib.sha256(json.dumps(vars(self), default=str, sort_keys=True).encode("ascii")).hexdigest()


def pages(client: Client, url: str) -> Iterator[Page]:
    chosen = "_quantity" in parse_qs(urlsplit(url).query)
    page = Page.of(client.get(url, {} if chosen else {"_quantity": MOST_IN_AN_ANSWER}), "data")
    if not page.records:  # this API makes its persons up, so it never has none
        raise FetchError("The API answered with no persons, so nothing was loaded. Check it and run again.")
    yield page


# With the content as the key, an upsert only ever appends: a person seen before is unchanged.
pipeline = Pipeline("persons", pages, Person, key="content_hash", mode="upsert")
