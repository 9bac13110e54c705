"""Extract the list of universities, load it, and build the models."""

import argparse
import logging

from sqlalchemy import create_engine

from pipeline.extract import extract
from pipeline.ledger import recorded_run
from pipeline.load import load
from pipeline.settings import database_url, setting
from pipeline.tables import create_tables
from pipeline.transform import transform

logger = logging.getLogger("pipeline")


def run(min_percent: int = 90) -> None:
    url, engine = setting("API_URL"), create_engine(database_url())
    create_tables(engine)
    with recorded_run(engine):
        records = extract(url)
        load(engine, records, min_percent)
        logger.info("Loaded %d records", len(records))
        transform()
        logger.info("Built and tested the models")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m pipeline", description=__doc__)
    parser.add_argument("--min-percent", type=int, default=90, help="refuse an answer below this share of the last one")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    run(parser.parse_args().min_percent)
