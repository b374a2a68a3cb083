"""One ClickHouse, run by the Python that has its chDB: a question of `joinscope check` a line in, its answer a line out."""

import hashlib
import json
import os
import re
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from chdb import session

UNITS = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
PEAK = re.compile(r"MemoryTracker: (?:Query peak memory usage|Peak memory usage \(for query\)): ([\d.]+) (\w+)")
ERROR_NAME = re.compile(r"\(([A-Z][A-Z_]{4,})\)")
FLOAT = re.compile(r"-?\d+\.\d{7,}(?:e-?\d+)?")
CONFIG = "<clickhouse><logger><level>debug</level><log>{}</log><async>false</async></logger></clickhouse>"
# As in Joinscope: two threads, and nothing remembered from one run of a query to the next.
SESSION = "SET max_threads = 2, collect_hash_table_stats_during_joins = 0"
SESSION_OF = {"24.8": [SESSION], "26.12": [SESSION, "SET use_query_condition_cache = 0"]}
RUNS = 3
FIRST_ROWS = 1000


def starts_with(statement: str, *words: str) -> bool:
    return re.match(rf"\(*\s*({'|'.join(words)})\b", statement, re.IGNORECASE) is not None


def quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


class ClickHouse:
    def __init__(self, folder: Path) -> None:
        (folder / "log").touch()
        (folder / "config.xml").write_text(CONFIG.format(folder / "log"))
        self.session = session.Session(f"{folder}/db?config-file={folder}/config.xml")
        self.log = (folder / "log").open(errors="replace")
        self.built: object = None

    def text(self, statement: str) -> str:
        output: bytes = self.session.query(statement, "TSV").bytes()
        return output.decode(errors="replace")

    def events(self) -> dict[str, int]:
        rows = self.text("SELECT event, value FROM system.events SETTINGS system_events_show_zero_values = 1")
        return {name: int(value) for name, value in map(str.split, rows.splitlines())}

    def set_up(self, question: dict[str, Any]) -> None:
        key = question["setup"], question["params"]
        is_built, self.built = self.built == key, None
        for name in self.text("SELECT name FROM system.settings WHERE changed").split():
            self.text(f"SET {name} = DEFAULT")
        fresh = ["USE system", "DROP DATABASE IF EXISTS main", "CREATE DATABASE main", "USE main"]
        for statement in [*SESSION_OF[question["version"]], *fresh, *question["setup"]]:
            if starts_with(statement, "SET"):
                self.text(statement)
                self.set({f"param_{name}": value for name, value in question["params"].items()})
            elif not is_built:
                self.text(statement)
        # A merge would take a core from the query, and count in its events.
        while int(self.text("SELECT count() FROM system.merges")):
            time.sleep(0.2)
        if all(starts_with(statement, "SET", "SELECT", "WITH") for statement in question["statements"]):
            self.built = key
        self.set(question["settings"])

    def set(self, settings: dict[str, str]) -> None:
        for name, value in settings.items():
            self.text(f"SET {name} = {quoted(value)}")

    def weigh(self, statement: str) -> dict[str, float]:
        first = self.events()
        before = self.events()
        self.log.read()
        seconds = self.session.query(statement, "Null").elapsed()
        # ClickHouse logs no peak below 1 MiB.
        peak = max((float(size) * UNITS[unit] for size, unit in PEAK.findall(self.log.read())), default=2**20)
        after = self.events()

        def counted(event: str) -> int:
            """Less what reading the events itself counts."""
            return max(0, after[event] - 2 * before[event] + first[event])

        # 24.8 counts a join's temporary files, but not their bytes.
        written = counted("WriteBufferFromFileDescriptorWriteBytes") if counted("ExternalProcessingFilesTotal") else 0
        return {
            "peak_bytes": int(peak),
            "rows_read": counted("SelectedRows"),
            "bytes_read": counted("SelectedBytes"),
            "spilled_bytes": counted("ExternalProcessingUncompressedBytesTotal") or written,
            "elapsed_ms": seconds * 1000,
        }

    def answer(self, question: dict[str, Any]) -> dict[str, Any]:
        *before, statement = question["statements"]
        is_set_up = False
        try:
            self.set_up(question)
            is_set_up = True
            for earlier in before:
                self.text(earlier)
            is_query = starts_with(statement, "SELECT", "WITH")
            lines = self.text(statement).split("\n")[:-1] if is_query else []
            runs = [self.weigh(statement) for _ in range(RUNS if is_query else 1)]
        except RuntimeError as error:
            # chDB 3.2.0 can garble the first result after a failed query.
            self.text("SELECT 1")
            message = str(error).splitlines()[0]
            if not is_set_up:
                return {"trouble": f"ClickHouse could not set up the tables: {message}"}
            return {"error": ["UNNAMED", *ERROR_NAME.findall(str(error))][-1], "message": message}
        # The last digits of a sum follow the order of its rows.
        rounded = FLOAT.sub(lambda found: f"{float(found[0]):.8e}", "\n".join(lines))
        digest = hashlib.sha256("\n".join(sorted(rounded.split("\n"))).encode()).digest()
        return {
            "first_rows": [line.split("\t") for line in lines[:FIRST_ROWS]],
            "rows": len(lines),
            "hash": int.from_bytes(digest[:8], "big"),
            **{name: statistics.median_low(run[name] for run in runs) for name in runs[0]},
        }


def main() -> None:
    # An INSERT waits for more rows on standard input, so the questions must come another way.
    questions = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    clickhouse = ClickHouse(Path(sys.argv[1]))
    for line in questions:
        print(json.dumps(clickhouse.answer(json.loads(line))), flush=True)
    clickhouse.session.close()


if __name__ == "__main__":
    main()
