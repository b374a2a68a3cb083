"""The two things being compared."""

import json
import select
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Version = Literal["24.8", "26.12"]
OLD: Version = "24.8"
NEW: Version = "26.12"
VERSIONS = (OLD, NEW)

# Stands in for an error name when the process died or never answered.
CRASHED = "CRASHED"
TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Answer:
    output: str = ""
    error: str | None = None
    message: str = ""
    notices: tuple[str, ...] = ()
    # Of the first join, and only from Joinscope.
    join_bytes: int = 0
    buckets: int = 0

    @staticmethod
    def from_report(report: dict[str, Any]) -> "Answer":
        notices = tuple(report.get("notices", ()))
        join: dict[str, Any] = next(iter(report.get("stats", {}).get("joins", ())), {})
        figures = join.get("join_bytes", 0), join.get("buckets", 0)
        return Answer(report.get("output", ""), report.get("error"), report.get("message") or "", notices, *figures)

    @property
    def rows(self) -> list[str]:
        return sorted(self.output.split("\n")[:-1])

    def agrees_with(self, other: "Answer | None") -> bool:
        return other is not None and (self.error, self.rows) == (other.error, other.rows)


class ClickHouse:
    """chDB in a process of its own: two versions cannot share one, and some queries bring it down."""

    def __init__(self, environments: Path, version: Version) -> None:
        self.version = version
        self.python = environments / version / "bin" / "python"
        self.folder = tempfile.TemporaryDirectory(prefix="joinscope-oracle-")
        self.process: subprocess.Popen[str] | None = None

    def run(self, setup: Sequence[str], statements: Sequence[str]) -> list[Answer]:
        """The answers to `statements`, in a database that holds only what `setup` makes."""
        answers: list[Answer] = []
        is_ready = False
        for statement in statements:
            if not is_ready:
                self._prepare(setup)
            answers.append(self._ask(statement))
            # 24.8's dictGetOrNull writes NULLs into the Memory table that its keys come from.
            spoils_tables = self.version == OLD and "dictGetOrNull" in statement
            is_ready = answers[-1].error != CRASHED and not spoils_tables
        return answers

    def ask(self, statements: Sequence[str]) -> list[Answer]:
        """Goes on in the database of the last `run`."""
        return [self._ask(statement) for statement in statements]

    def close(self) -> None:
        self._stop()
        self.folder.cleanup()

    def _prepare(self, setup: Sequence[str]) -> None:
        for statement in ["DROP DATABASE IF EXISTS main", "CREATE DATABASE main", "USE main", *setup]:
            if (answer := self._ask(statement)).error:
                raise RuntimeError(f"ClickHouse could not run {statement}: {answer.message}")

    def _ask(self, statement: str) -> Answer:
        if self.process is None:
            worker = Path(__file__).with_name("chdb_worker.py")
            command = [str(self.python), "-I", str(worker), tempfile.mkdtemp(dir=self.folder.name)]
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env={"TZ": "UTC"}
            )
        assert self.process.stdin and self.process.stdout
        print(json.dumps(statement), file=self.process.stdin, flush=True)
        ready, _, _ = select.select([self.process.stdout], [], [], TIMEOUT_SECONDS)
        if ready and (line := self.process.stdout.readline()):
            return Answer.from_report(json.loads(line))
        self._stop()
        return Answer(error=CRASHED, message="ClickHouse died, or never answered")

    def _stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None


@dataclass(frozen=True)
class Joinscope:
    command: Path
    version: Version

    def run(self, setup: Sequence[str], statements: Sequence[str]) -> list[Answer]:
        """The same as `ClickHouse.run`."""
        command = [str(self.command), "run", "-", "--report", "--clickhouse", self.version]
        script = "".join(f"{statement};\n" for statement in [*setup, *statements]).encode()
        try:
            finished = subprocess.run(command, input=script, capture_output=True, timeout=TIMEOUT_SECONDS, check=False)
            output, trouble = finished.stdout, finished.stderr.decode(errors="replace")
        except subprocess.TimeoutExpired as expired:
            output, trouble = expired.stdout or b"", "Joinscope never answered"
        answers = [Answer.from_report(json.loads(line)) for line in output.splitlines()]
        # A table that could not be made is the cause of whatever follows.
        if failed := next((answer for answer in answers[: len(setup)] if answer.error), None):
            return [failed] * len(statements)
        answers = answers[len(setup) :]
        if len(answers) < len(statements):
            answers.append(Answer(error=CRASHED, message=trouble))
        rest = statements[len(answers) :]
        return answers + (self.run(setup, rest) if rest else [])
