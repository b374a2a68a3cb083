"""Runs the advisor's rewrites on real ClickHouse, beside the queries that they came from."""

import json
import re
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

from .engines import VERSIONS, Answer, ClickHouse, Version

TESTS = Path(__file__).parent.parent
SCRIPTS = [
    *sorted((TESTS / "advice").glob("*.sql")),
    TESTS.parent / "static/scenarios/parent_child.sql",
    TESTS / "conformance/retail.sql",
    TESTS / "conformance/aggregation.sql",
]
# At this size more rewrites are worth offering than at the scenarios' own.
ROWS = 100_000_000


def statements(script: str) -> list[str]:
    """Each must end with a semicolon at the end of a line, or before a comment there."""
    pieces = (re.sub(r"(?m)^\s*--.*\n", "", piece).strip() for piece in re.split(r";[ \t]*(?:--.*)?\n", script + "\n"))
    return [piece for piece in pieces if piece]


def is_query(statement: str) -> bool:
    return statement.upper().startswith(("SELECT", "WITH"))


def table(answer: Answer) -> tuple[str, list[str]]:
    """The header, and the rows in any order. The last digits of a float follow the order of a sum."""
    rounded = re.sub(r"\d+\.\d{7,}", lambda number: f"{float(number[0]):.8g}", answer.output)
    header, *rows = rounded.split("\n")
    return header, sorted(rows)


def mistakes(server: ClickHouse, query: str, findings: list[dict[str, Any]]) -> list[str]:
    def ask(sql: str) -> Answer:
        *before, last = statements(sql + ";")
        named = re.sub(r" FORMAT \w+$", "", last) + "\nFORMAT TabSeparatedWithNames"
        return server.ask([*before, named])[-1]

    found, expected = [], ask(query)
    for finding in findings:
        rewrite = finding["rewrite"]
        answer = ask(rewrite["sql"]) if rewrite else Answer()
        if answer.error:
            found.append(f"{rewrite['sql']}\n-- fails: {answer.message[:300]}")
        elif rewrite and "SameRows" in rewrite["agreement"] and not expected.error and table(answer) != table(expected):
            found.append(f"{rewrite['sql']}\n-- gives {answer.output[:200]!r}, not {expected.output[:200]!r}")
        for check in finding["checks"]:
            answer = ask(check["sql"])
            if answer.error or (check["text"].startswith("It assumes") and answer.output.count("\n") > 1):
                found.append(f"{check['sql']}\n-- {answer.message[:300] or 'gives rows'}")
    return found


def compare_script(server: ClickHouse, joinscope: Path, path: Path, version: Version) -> tuple[int, int]:
    """The rewrites that were run, and the mistakes among them."""
    text = path.read_text()
    size = [] if "-- production:" in text else ["--rows", str(ROWS)]
    command = [str(joinscope), "advise", str(path), "--report", "--clickhouse", version, *size]
    reports = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    script = statements(text)
    # A merge would take away the older versions of rows that some cases need.
    server.run(["SYSTEM STOP MERGES", *(each for each in script if not is_query(each))], ["SELECT 1"])
    rewrites = wrong = 0
    for query, report in zip(script, reports, strict=True):
        if findings := report.get("evidence", {}).get("findings"):
            rewrites += sum(bool(finding["rewrite"]) for finding in findings)
            for mistake in mistakes(server, query, findings):
                wrong += 1
                print(f"\n-- {path.name} on {version}\n{query};\n{mistake}", flush=True)
    return rewrites, wrong


def compare_advice(environments: Path, joinscope: Path, scripts: list[Path]) -> bool:
    """Whether every rewrite gives the same columns and rows, and every assumption holds."""
    is_right = True
    for version in VERSIONS:
        for path in scripts or SCRIPTS:
            with closing(ClickHouse(environments, version)) as server:
                rewrites, wrong = compare_script(server, joinscope, path, version)
            print(f"{version:>6} {path.name:20} {rewrites:3} rewrites, {wrong} wrong", flush=True)
            is_right &= not wrong
    return is_right
