"""Made-up schools in Indonesia's real districts, as untidy as the real ones."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from random import Random
from uuid import UUID

from etl_workbook.practice_api.dataset import Dataset, bundled
from etl_workbook.practice_api.messages import encode

REAL_COUNT = 215_372
# How many of the real schools are of each kind, and run by the state (N) or privately (S).
KINDS = {"SD": 148_479, "SMP": 38_045, "SMK": 13_491, "SMA": 13_181, "SLB": 1_701, "SDLB": 242, "SMPLB": 124}
KINDS["SMLB"] = REAL_COUNT - sum(KINDS.values())
STATUSES = {"N": 166_417, "S": 48_955}
FOUNDATIONS = ["MUHAMMADIYAH", "PGRI", "KRISTEN", "KATOLIK", "ISLAM TERPADU", "TUNAS BANGSA", "BUDI MULIA", "KARTIKA"]
STREETS = ["Pendidikan", "Merdeka", "Diponegoro", "Sudirman", "Ahmad Yani", "Pahlawan", "Melati", "Pemuda", "Veteran"]

# Each kind of dirt: how many of the real schools have it, and the fields that it replaces.
DIRT: list[tuple[int, Callable[[dict], dict]]] = [
    (1_150, lambda school: {"lintang": None, "bujur": None}),
    (184, lambda school: {"lintang": ".0000000", "bujur": ".0000000"}),
    (521, lambda school: {"bujur": school["lintang"]}),
    (5, lambda school: {"lintang": school["bujur"], "bujur": school["lintang"]}),
    (5, lambda school: {"bujur": f"{float(school['bujur']) * 10:.7f}"}),
    (39, lambda school: {"npsn": "NP" + school["npsn"][2:]}),
    (10, lambda school: {"sekolah": f" {school['sekolah']} "}),
    (9, lambda school: {"sekolah": school["sekolah"] + "\t"}),
    (141, lambda school: {"alamat_jalan": "-"}),
    (447, lambda school: {"alamat_jalan": school["alamat_jalan"] + "   "}),
    (9, lambda school: {"alamat_jalan": school["alamat_jalan"] + "\tRT.2\tRW.3"}),
]


@lru_cache(maxsize=4)
def generate(count: int, seed: int) -> Dataset:
    random = Random(f"schools {seed}")
    rows = list(clean_rows(count, random))
    # Every kind of dirt occurs at least once, unless there are too few schools to hold them all.
    spoilers = [spoil for real, spoil in DIRT for _ in range(max(1, round(real * count / REAL_COUNT)))]
    if count >= 100:
        original, copy, *others = random.sample(range(count), len(spoilers) + 2)
        spoilers.append(lambda school: {"npsn": json.loads(rows[original])["npsn"]})
        for index, spoil in zip([*others, copy], spoilers, strict=True):
            school = json.loads(rows[index])
            rows[index] = encode(school | spoil(school))
    return Dataset(rows)


def clean_rows(count: int, random: Random) -> Iterator[bytes]:
    """Rows are written straight as JSON text, which is several times quicker than encoding dicts."""
    # Jakarta's few districts are crowded: counted four times, they hold 2.4% of the schools.
    districts = [row for row in bundled("districts").records() for _ in range(4 if "Jakarta" in row[1] else 1)]
    kinds, statuses = in_proportion(KINDS, count, random), in_proportion(STATUSES, count, random)
    chance, bits = random.random, random.getrandbits
    for place, (code, province, regency, district, latitude, longitude) in enumerate(districts):
        indexes = range(-(-place * count // len(districts)), -(-(place + 1) * count // len(districts)))
        if not indexes:
            continue
        area = (
            f'"kode_prop":"{code[:2]}0000  ","propinsi":"{province}","kode_kab_kota":"{code[:4]}00  ",'
            f'"kabupaten_kota":"{regency}","kode_kec":"{code}  ","kecamatan":"{district}"'
        )
        town = district.removeprefix("Kec. ").upper()
        for number, index in enumerate(indexes, 1):
            kind, status, draw = kinds[index], statuses[index], bits(24)
            owner = "NEGERI" if status == "N" else FOUNDATIONS[draw % len(FOUNDATIONS)]
            # The real service writes -0.49 as -.49.
            north = f"{latitude + (chance() - chance()) * 0.08:.4f}"
            north = north.replace("0.", ".") if north.startswith(("0.", "-0.")) else north
            yield (
                f'{{{area},"id":"{guid(bits(128))}","npsn":"{10_100_000 + index * 7}",'
                f'"sekolah":"{kind} {owner} {number} {town}","bentuk":"{kind}","status":"{status}",'
                f'"alamat_jalan":"Jl. {STREETS[draw % len(STREETS)]} No. {1 + draw % 199}",'
                f'"lintang":"{north}000","bujur":"{longitude + (chance() - chance()) * 0.08:.4f}000"}}'
            ).encode()


def in_proportion(real_counts: dict[str, int], count: int, random: Random) -> list[str]:
    """`count` values in random order, each as common as it is among the real schools."""
    commonest, *others = real_counts
    values = [commonest] * count
    rarer = [value for value in others for _ in range(round(real_counts[value] * count / REAL_COUNT))]
    for index, value in zip(random.sample(range(count), len(rarer)), rarer, strict=True):
        values[index] = value
    return values


def guid(bits: int) -> str:
    return str(UUID(int=bits)).upper()
