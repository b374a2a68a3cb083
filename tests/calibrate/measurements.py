"""What real ClickHouse took for each workload's queries. They are kept in measurements.tsv."""

import csv
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
FILE = FOLDER / "measurements.tsv"
VERSIONS = ["24.8", "26.12"]
# Two threads, and nothing remembered from one run of a query to the next.
SESSION = ["CREATE DATABASE main", "USE main", "SET max_threads = 2, collect_hash_table_stats_during_joins = 0"]
SESSION_OF = {"24.8": SESSION, "26.12": [*SESSION, "SET use_query_condition_cache = 0"]}


class Run(NamedTuple):
    """One script at one size. The script's folder says what it is for."""

    script: str
    params: str
    version: str


class Measurement(NamedTuple):
    run: Run
    query: str
    ms: float
    peak_mib: float


def load() -> list[Measurement]:
    with FILE.open() as file:
        _, *rows = csv.reader(file, delimiter="\t")
    return [Measurement(Run(*row[:3]), row[3], float(row[4]), float(row[5])) for row in rows]


def save(measurements: list[Measurement]) -> None:
    rows = [[*each.run, each.query, f"{each.ms:g}", f"{each.peak_mib:g}"] for each in measurements]
    header = ["script", "params", "version", "query", "ms", "peak_mib"]
    FILE.write_text("".join("\t".join(row) + "\n" for row in [header, *sorted(rows, key=lambda row: row[:3])]))


def runs() -> Iterator[Run]:
    """A script lists its sizes on `-- measure:` lines."""
    for path in sorted(FOLDER.glob("*/*.sql")):
        for params in re.findall(r"^-- measure: ?(.*)$", path.read_text(), re.MULTILINE):
            yield from (Run(path.relative_to(FOLDER).as_posix(), params, version) for version in VERSIONS)


def steps(run: Run) -> Iterator[tuple[str | None, str]]:
    """Each statement, with its name if it is to be timed. A query may be `-- only:` for one version."""
    values = dict(pair.split("=") for pair in run.params.split())
    yield from ((None, sql) for sql in SESSION_OF[run.version])
    for statement in (FOLDER / run.script).read_text().split(";\n"):
        notes = dict(re.findall(r"^-- (\w+): (.+)$", statement, re.MULTILINE))
        sql = re.sub(r"--.*", "", statement).strip()
        sql = re.sub(r"\{(\w+):(\w+)\}", lambda found: f"CAST({values[found[1]]} AS {found[2]})", sql)
        if sql and not sql.startswith("SET param_") and notes.get("only", run.version) == run.version:
            yield notes.get("name"), sql


def measure(run: Run, environments: Path) -> list[Measurement]:
    command = [environments / run.version / "bin/python", FOLDER / "chdb_timer.py"]
    done = subprocess.run(command, input=json.dumps(list(steps(run))), capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{run.script} failed on {run.version}:\n{done.stderr}")
    return [Measurement(run, *json.loads(line)) for line in done.stdout.splitlines()]
