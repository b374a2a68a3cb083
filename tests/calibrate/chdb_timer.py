"""Run by the Python that has a version's chDB: a list of steps as JSON in, a line for each timed query out."""

import json
import re
import sys
import tempfile
import time
from pathlib import Path

from chdb import session

UNITS = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
PEAK = re.compile(r"MemoryTracker: (?:Query peak memory usage|Peak memory usage \(for query\)): ([\d.]+) (\w+)")
CONFIG = "<clickhouse><logger><level>debug</level><log>{}</log><async>false</async></logger></clickhouse>"
# A query is repeated until it has had this long, or this many runs.
ENOUGH_SECONDS = 1.0
MOST_RUNS = 3


def main() -> None:
    steps: list[tuple[str | None, str]] = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as folder:
        log_path = Path(folder, "log")
        log_path.touch()
        Path(folder, "config.xml").write_text(CONFIG.format(log_path))
        clickhouse = session.Session(f"{folder}/db?config-file={folder}/config.xml")
        log = log_path.open(errors="replace")
        for name, sql in steps:
            if name is None:
                clickhouse.query(sql)
                continue
            # A merge would take a core from the query.
            while int(clickhouse.query("SELECT count() FROM system.merges", "TSV").bytes()):
                time.sleep(0.2)
            log.read()
            seconds: list[float] = []
            while sum(seconds) < ENOUGH_SECONDS and len(seconds) < MOST_RUNS:
                seconds.append(clickhouse.query(sql, "TSV").elapsed())
            # ClickHouse logs no peak below 1 MiB.
            peaks = sorted(float(size) * UNITS[unit] for size, unit in PEAK.findall(log.read())) or [0]
            print(json.dumps([name, round(min(seconds) * 1000), round(peaks[len(peaks) // 2] / 2**20)]), flush=True)
        clickhouse.close()


if __name__ == "__main__":
    main()
