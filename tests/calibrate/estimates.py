"""Joinscope's estimate beside each measurement."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

from .measurements import FOLDER, Measurement, Run

MIB = 2**20


class Case(NamedTuple):
    real: Measurement
    work: dict[str, float]
    held: dict[str, float]

    def is_fitted(self) -> bool:
        return self.real.run.script.startswith("fit/")

    def ms(self, costs: dict[str, float]) -> float:
        return sum(count * costs[kind] for kind, count in self.work.items()) / 1e6

    def peak_mib(self, costs: dict[str, float]) -> float:
        return sum(size * costs[kind] for kind, size in self.held.items()) / MIB


def cases_of(run: Run, measurements: list[Measurement], joinscope: Path) -> list[Case]:
    params = [argument for pair in run.params.split() for argument in ["--param", pair]]
    command = [str(joinscope), "estimate", str(FOLDER / run.script), "--report", "--clickhouse", run.version, *params]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    reports = {report["name"]: report for report in map(json.loads, lines)}
    cases = []
    for real in (each for each in measurements if each.run == run):
        report = reports[real.query]
        if report["error"]:
            raise SystemExit(f"{run.script}, {real.query} on {run.version}: {report['message']}")
        cases.append(Case(real, report["estimate"]["work"], report["estimate"]["held"]))
    return cases
