"""Fits the estimate's unit costs to the scripts in fit/, and reports its errors on all the others."""

import argparse
from pathlib import Path

from . import errors, measurements, priors
from .estimates import MIB, Case, cases_of
from .fitting import fit

COSTS = measurements.FOLDER.parents[1] / "crates/engine/src/estimate/costs.tsv"
LEAST_FITTED_MIB = 16


def fit_costs(cases: list[Case]) -> dict[str, float]:
    work = [(case.work, case.real.ms * 1e6) for case in cases]
    held = [(case.held, case.real.peak_mib * MIB) for case in cases if case.real.peak_mib >= LEAST_FITTED_MIB]
    return fit(work, priors.WORK, priors.WORK_STIFFNESS) | fit(held, priors.HELD, priors.HELD_STIFFNESS)


def calibrate(version: str, cases: list[Case]) -> dict[str, float]:
    fitted, left_out = [case for case in cases if case.is_fitted()], [case for case in cases if not case.is_fitted()]
    costs = fit_costs(fitted)
    own = [case for case in left_out if case.real.run.script.startswith("held_out/")]
    print(f"== ClickHouse {version}")
    for label, some in [("fitted", fitted), ("scenarios", [c for c in left_out if c not in own]), ("held out", own)]:
        print(f"{label}: {errors.summary(some, costs)}")
    for figure, ratios in [
        ("peak", errors.peak_ratios(left_out, costs)),
        ("time", errors.time_ratios(left_out, costs)),
    ]:
        print("\n".join(f"  {figure} {line}" for line in errors.worst(ratios)))
    return costs | errors.ranges(left_out, costs)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev calibrate", description=__doc__)
    parser.add_argument("--measure", action="store_true", help="first time the scripts on this machine's ClickHouse")
    parser.add_argument("--environments", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--joinscope", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    known = measurements.load()
    for run in measurements.runs() if arguments.measure else []:
        print(f"Measuring {run.script} {run.params} on {run.version}", flush=True)
        known = [each for each in known if each.run != run] + measurements.measure(run, arguments.environments)
        measurements.save(known)

    columns = []
    for version in measurements.VERSIONS:
        runs = sorted({each.run for each in known if each.run.version == version})
        columns.append(calibrate(version, [case for run in runs for case in cases_of(run, known, arguments.joinscope)]))
    lines = [
        ["name", *measurements.VERSIONS],
        *([name, *(f"{each[name]:.3g}" for each in columns)] for name in columns[0]),
    ]
    COSTS.write_text("".join("\t".join(line) + "\n" for line in lines))
    print(f"Wrote {COSTS}. The next build has the new costs.")


if __name__ == "__main__":
    main()
