"""Runs freshly generated joins on both versions of real ClickHouse and on Joinscope, and reports the differences."""

import argparse
import secrets
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from random import Random

from . import known, queries, tables
from .advice import compare_advice
from .comparison import Engines, Outcome
from .engines import VERSIONS
from .granules import compare_granules
from .lessons import confirm_lessons
from .memory import compare_memory
from .plans import compare_plans
from .recording import record

# Making tables costs ClickHouse more than querying them does.
QUERIES_PER_DATA_SET = 25
MAX_SHOWN = 5


def outcomes(engines: Engines, seed: int, count: int) -> Iterator[Outcome]:
    for start in range(0, count, QUERIES_PER_DATA_SET):
        random = Random(f"{seed}/{start}")
        data = tables.generate(random)
        batch = [queries.generate(random, data) for _ in range(min(QUERIES_PER_DATA_SET, count - start))]
        yield from engines.compare(data, batch)
        if sys.stderr.isatty():
            print(f"{start + len(batch)} of {count}", end="\r", file=sys.stderr)


def compare(engines: Engines, seed: int, count: int, folder: Path) -> bool:
    """Whether every difference is a known one."""
    print(f"Seed {seed}: {count} queries, each under {' and '.join(VERSIONS)}", flush=True)
    tally: Counter[tuple[str, str]] = Counter()
    unlisted = 0
    for outcome in outcomes(engines, seed, count):
        if not outcome.differs:
            verdict = "same error" if outcome.clickhouse.error else "same rows"
        elif rule := known.rule_for(outcome):
            verdict = f"known: {rule}"
        else:
            verdict, unlisted = "DIFFERENT", unlisted + 1
            is_shown = unlisted <= MAX_SHOWN
            script = (engines.shrink(outcome) if is_shown else outcome).script()
            path = folder / str(seed) / f"{unlisted}.{outcome.version}.sql"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(script)
            if is_shown:
                print(f"\n-- {path}\n{script}", flush=True)
        tally[verdict, outcome.version] += 1

    print(f"\n{'':48}" + "".join(f"{version:>8}" for version in VERSIONS))
    for verdict in sorted({verdict for verdict, _ in tally}, reverse=True):
        print(f"{verdict:48}" + "".join(f"{tally[verdict, version]:8}" for version in VERSIONS))
    if unlisted:
        print(f"\nEach difference is a script in {folder / str(seed)}. To run these queries again, add --seed {seed}.")
    return not unlisted


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return number


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev oracle", description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="default: a fresh one")
    parser.add_argument("--queries", type=positive, default=5000, help="default: %(default)s")
    parser.add_argument("--memory", type=positive, metavar="JOINS", help="compare bytes and bucket counts instead")
    parser.add_argument("--plans", type=positive, metavar="QUERIES", help="compare plans instead")
    parser.add_argument("--granules", type=positive, metavar="FILTERS", help="compare the granules read instead")
    parser.add_argument("--advice", type=Path, nargs="*", metavar="SCRIPT", help="run the advisor's rewrites instead")
    parser.add_argument("--record", type=Path, nargs="+", metavar="SCRIPT", help="record conformance answers instead")
    parser.add_argument("--lessons", type=Path, nargs="*", metavar="PAGE", help="only confirm lessons' conclusions")
    # These come from ./dev.
    for name in ("--environments", "--joinscope", "--differences"):
        parser.add_argument(name, type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    if arguments.record:
        if missing := [str(script) for script in arguments.record if not script.is_file()]:
            parser.error(f"there is no script {', '.join(missing)}")
        for script in arguments.record:
            print(f"Wrote {record(arguments.environments, script)}")
        return
    if arguments.advice is not None:
        sys.exit(0 if compare_advice(arguments.environments, arguments.joinscope, arguments.advice) else 1)
    if arguments.lessons is not None:
        sys.exit(0 if confirm_lessons(arguments.environments, arguments.joinscope, arguments.lessons) else 1)
    if arguments.plans:
        compare_plans(arguments.environments, arguments.joinscope, arguments.seed, arguments.plans)
        return
    if arguments.granules:
        compare_granules(arguments.environments, arguments.joinscope, arguments.seed, arguments.granules)
        return
    if arguments.memory:
        is_close = compare_memory(arguments.environments, arguments.joinscope, arguments.seed, arguments.memory)
        sys.exit(0 if is_close else 1)
    with closing(Engines(arguments.environments, arguments.joinscope)) as engines:
        agrees = compare(engines, arguments.seed, arguments.queries, arguments.differences)
    sys.exit(0 if confirm_lessons(arguments.environments, arguments.joinscope, []) and agrees else 1)


if __name__ == "__main__":
    main()
