"""Recalibrates ten million scores in local Spark: R sees only counts, and Spark only a table.

Usage: make spark [SPARK=FOLDER]
"""

import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from pyspark.sql import SparkSession

ROWS = 10_000_000

# Four sites, each miscalibrated in its own way. A few scores are exactly 0 or 1.
SCORES = f"""
    SELECT id, site, p, INT(RAND(2) < 0.02 + 0.96 * POW(p, 0.5 + site / 2)) AS y
    FROM (
        SELECT id, id % 4 AS site, LEAST(GREATEST(RAND(1) * 1.002 - 0.001, 0), 1) AS p
        FROM RANGE(0, {ROWS}, 1, 8)
    )
"""

COUNTS = "SELECT site, ROUND(p, 3) AS p, y, COUNT(*) AS n FROM scores GROUP BY 1, 2, 3"

SCORED = """
    SELECT /*+ BROADCAST(pieces) */ id, scores.site, p,
        y_min + (y_max - y_min) * ((p - x_min) / (x_max - x_min)) AS calibrated
    FROM scores JOIN pieces ON scores.site = pieces.site AND x_min <= p AND p < x_max
"""


@contextmanager
def step(title):
    start = time.perf_counter()
    yield
    print(f"{title}: {time.perf_counter() - start:.1f} s", flush=True)


def run_r(stage, folder):
    subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), stage, folder], check=True)


def round_trip(spark, folder):
    with step(f"Spark stores {ROWS:,} rows"):
        spark.sql(SCORES).write.parquet(str(folder / "scores"))
        spark.read.parquet(str(folder / "scores")).createTempView("scores")
    with step("Spark aggregates"):
        spark.sql(COUNTS + " ORDER BY 1, 2, 3").toPandas().to_csv(folder / "counts.csv")
    with step("R fits"):
        run_r("fit", folder)
    with step("Spark scores by a join"):
        schema = "site LONG, x_min DOUBLE, x_max DOUBLE, y_min DOUBLE, y_max DOUBLE"
        spark.read.csv(str(folder / "pieces.csv"), schema, header=True).createTempView("pieces")
        spark.sql(SCORED).write.parquet(str(folder / "scored"))
    with step("R checks every row"):
        scored = pd.read_parquet(folder / "scored")
        if not (len(scored) == ROWS and scored["id"].is_unique):
            raise SystemExit("Some row did not fall in exactly one piece.")
        for column in ("site", "p", "calibrated"):
            scored[column].to_numpy(float).tofile(folder / f"{column}.bin")
        run_r("check", folder)


def main():
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            "spark.sql.warehouse.dir": folder,
        }
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
            print(f"Spark {spark.version}", flush=True)
            round_trip(spark, Path(folder))


if __name__ == "__main__":
    main()
