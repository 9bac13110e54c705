"""Indonesia's schools: over a hundred pages, every field a string, and some coordinates far from Indonesia."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from etl_workbook.etl.paging import Paging
from etl_workbook.etl.pipeline import Pipeline

SOUTH, NORTH, WEST, EAST = -11.5, 6.5, 94.5, 141.5  # a box around Indonesia


class School(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    id: str = Field(min_length=1)
    npsn: str  # text, and no key: some hold letters, and one occurs twice
    name: str = Field(min_length=1, validation_alias="sekolah")
    level: str = Field(validation_alias="bentuk")
    status: str
    address: str | None = Field(validation_alias="alamat_jalan")
    province_code: str = Field(validation_alias="kode_prop")
    province: str = Field(validation_alias="propinsi")
    regency_code: str = Field(validation_alias="kode_kab_kota")
    regency: str = Field(validation_alias="kabupaten_kota")
    district_code: str = Field(validation_alias="kode_kec")
    district: str = Field(validation_alias="kecamatan")
    latitude: float | None = Field(validation_alias="lintang")
    longitude: float | None = Field(validation_alias="bujur")
    repair: str | None = None

    @model_validator(mode="before")
    @classmethod
    def drop_bad_coordinates(cls, record: Any) -> Any:
        """A school with bad coordinates is still a school."""
        try:
            latitude, longitude = record["lintang"], record["bujur"]
        except (KeyError, TypeError):
            return record  # the fields will say what is missing
        if in_indonesia(latitude, longitude):
            return record
        were_given = latitude not in (None, "") or longitude not in (None, "")
        repair = f"dropped coordinates that are not in Indonesia: {latitude!r}, {longitude!r}" if were_given else None
        return record | {"lintang": None, "bujur": None, "repair": repair}


def in_indonesia(latitude: Any, longitude: Any) -> bool:
    try:
        return SOUTH <= float(latitude) <= NORTH and WEST <= float(longitude) <= EAST
    except (TypeError, ValueError, OverflowError):
        return False


pages = Paging("dataSekolah", "perPage", 2000, page_param="page", total="total_data", id="id")
pipeline = Pipeline("schools", pages, School, key="id", mode="snapshot")
