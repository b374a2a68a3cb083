"""Compares the granules that `EXPLAIN indexes = 1` leaves, over random keys, indexes, projections and filters."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from .engines import VERSIONS, Answer, ClickHouse, Joinscope

FILTERS_PER_TABLE = 20
MAX_SHOWN = 8
ROWS = 20_000
TOLERANCE = 0.1
START = datetime.fromisoformat("2026-01-01")


@dataclass(frozen=True)
class Column:
    type: str
    # Makes it from `{}`, a number below `values`.
    sql: str
    values: int
    literal: Callable[[int], str]
    # Functions of it that a key or a filter may use.
    functions: tuple[str, ...] = ()


def moment(seconds: int, form: str = "%F %T") -> str:
    return f"'{START + timedelta(seconds=seconds):{form}}'"


TIME_FUNCTIONS = ("toDate({})", "toStartOfHour({})", "toYYYYMM({})", "toStartOfMonth({})", "toMonday({})")
COLUMNS = {
    "id": Column("UInt64", "{}", ROWS, str, ("intDiv({}, 100)", "intHash32({})", "{} + 7", "{} % 10")),
    "site": Column("UInt16", "{}", 40, str, ("{} % 4", "intDiv({}, 10)")),
    "delta": Column("Int32", "{} - 500", 1000, lambda n: str(n - 500), ("abs({})", "-({})")),
    "price": Column("Float64", "{} / 4 + 1", 2000, lambda n: str(n / 4 + 1), ("round({})",)),
    "day": Column(
        "Date", f"toDate({moment(0, '%F')}) + {{}}", 120, lambda n: moment(n * 86400, "%F"), ("toYYYYMM({})",)
    ),
    "at": Column("DateTime", f"toDateTime({moment(0)}) + {{}} * 997", 9000, lambda n: moment(n * 997), TIME_FUNCTIONS),
    "fine": Column(
        "DateTime64(3)", f"toDateTime({moment(0)}) + {{}} * 997", 9000, lambda n: moment(n * 997), TIME_FUNCTIONS
    ),
    "name": Column("String", "concat('n', toString({}))", 3000, lambda n: f"'n{n}'", ("cityHash64({})",)),
    "kind": Column("LowCardinality(String)", "concat('k', toString({}))", 12, lambda n: f"'k{n}'"),
    "maybe": Column("Nullable(UInt32)", "if(number % 50 = 0, NULL, {})", 500, str),
}
PARTITIONS = [
    "toYYYYMM(day)",
    "toYYYYMM(at)",
    "toMonday(fine)",
    "kind",
    "site % 4",
    "intDiv(id, 3000)",
    "(kind, toYear(at))",
]
INDEX_TYPES = ["minmax", "minmax", "set(10)", "set(0)", "bloom_filter", "bloom_filter(0.001)"]


def values(random: Random, count: int) -> str:
    """A number below `count` for each row: rising, rising with noise, or scattered."""
    scattered = f"intHash64(number + {random.randrange(1000)})"
    rising = f"intDiv(number * {count}, {ROWS})"
    return f"toInt64({random.choice([rising, f'({rising} + {scattered} % {count // 20 + 1}) % {count}', f'{scattered} % {count}'])})"


def expression(random: Random, name: str) -> str:
    functions = COLUMNS[name].functions
    return random.choice(functions).format(name) if functions and random.random() < 0.3 else name


def table(random: Random) -> tuple[list[str], list[str]]:
    """The statements that make it, and the columns that it can skip by."""
    names = random.sample(list(COLUMNS), 6)
    key = [expression(random, name) for name in names[: random.randint(1, 3)]]
    clauses = f"ORDER BY ({', '.join(key)})"
    useful = names[: len(key)] + names[:1]
    if random.random() < 0.2:
        clauses += f" PRIMARY KEY ({', '.join(key[:2])})"
    if random.random() < 0.4:
        partition = random.choice(PARTITIONS)
        clauses += f" PARTITION BY {partition}"
        useful += [name for name in COLUMNS if re.search(rf"\b{name}\b", partition)]
    declared = [f"{name} {column.type}" for name, column in COLUMNS.items()] + ["tags Array(String)", "one UInt8"]
    for name in names[3 : 3 + random.randint(0, 2)]:
        kind = random.choice([each for each in INDEX_TYPES if name != "fine" or "bloom" not in each])
        declared.append(
            f"INDEX by_{name} {expression(random, name)} TYPE {kind} GRANULARITY {random.choice([1, 1, 4])}"
        )
        useful.append(name)
    if random.random() < 0.2:
        declared.append("INDEX by_tags tags TYPE bloom_filter GRANULARITY 1")
        useful.append("tags")
    if random.random() < 0.2 and names[5] != "maybe":
        declared.append(f"PROJECTION other (SELECT * ORDER BY {names[5]})")
        useful.append(names[5])
    row = [column.sql.format(values(random, column.values)) for column in COLUMNS.values()]
    row += [f"[toString({values(random, 3000)}), 'x']", "1"]
    settings = f"index_granularity = {random.choice([32, 64, 128])}, allow_nullable_key = 1"
    return [
        f"CREATE TABLE t ({', '.join(declared)}) ENGINE = MergeTree {clauses} SETTINGS {settings}",
        "SYSTEM STOP MERGES t",
        f"INSERT INTO t SELECT {', '.join(row)} FROM numbers({ROWS})",
    ], useful


def condition(random: Random, name: str) -> str:
    if name == "tags":
        return random.choice(["has(tags, '{}')", "hasAny(tags, ['{}', '7'])"]).format(random.randrange(3000))
    column = COLUMNS[name]
    low, high = (column.literal(each) for each in sorted(random.sample(range(column.values), 2)))
    typed = f"CAST({low} AS {column.type})"
    function = random.choice(column.functions or ("{}",))
    forms = [f"{name} {operator} {low}" for operator in ("=", "=", "<", "<=", ">", ">=", "!=")] + [
        f"{name} BETWEEN {low} AND {high}",
        f"NOT {name} > {high}",
        f"{name} IN ({low}, {high})",
        f"{name} NOT IN ({low}, {high})",
        f"{name} IN (SELECT {typed})",
        f"{name} = (SELECT {typed})",
        f"{function.format(name)} = {function.format(typed)}",
        f"{function.format(name)} < {function.format(typed)}",
    ]
    forms += (
        [f"{name} LIKE {low[:3]}%'", f"startsWith({name}, {low[:4].rstrip(chr(39))}')"]
        if "String" in column.type
        else []
    )
    forms += [f"{name} IS NULL", f"{name} IS NOT NULL"] if "Nullable" in column.type else []
    return random.choice(forms)


def where(random: Random, useful: list[str]) -> str:
    first = random.choice(useful)
    second = random.choice([name for name in useful + random.sample(list(COLUMNS), 2) if name != first])
    if random.random() < 0.08 and "tags" not in (first, second):
        pair = [COLUMNS[first], COLUMNS[second]]
        tuples = (", ".join(each.literal(random.randrange(each.values)) for each in pair) for _ in range(3))
        return f"({first}, {second}) IN ({', '.join(f'({each})' for each in tuples)})"
    form = random.choice(["{}", "{}", "{} AND {}", "{} AND {}", "({}) OR ({})"])
    return form.format(condition(random, first), condition(random, second))


def granules(answer: Answer) -> int | str:
    """What the last index of each read leaves."""
    reads = (re.findall(r"Granules: (\d+)/", read) for read in re.split(r"Read(?:From\w+)? \(", answer.output))
    return answer.error or sum(int(counts[-1]) for counts in reads if counts)


def verdict(real: int | str, ours: int | str) -> str:
    if real == ours:
        return "the same"
    is_close = isinstance(real, int) and isinstance(ours, int) and abs(ours - real) <= TOLERANCE * real
    return "within 10%" if is_close else "further"


def compare_granules(environments: Path, command: Path, seed: int, count: int) -> None:
    for version in VERSIONS:
        tally: Counter[str] = Counter()
        with closing(ClickHouse(environments, version)) as clickhouse:
            for start in range(0, count, FILTERS_PER_TABLE):
                random = Random(f"{seed}/{start}")
                setup, useful = table(random)
                filters = [where(random, useful) for _ in range(min(FILTERS_PER_TABLE, count - start))]
                queries = [f"EXPLAIN indexes = 1 SELECT sum(one) FROM t WHERE {each}" for each in filters]
                answers = [
                    map(granules, each.run(setup, queries)) for each in (clickhouse, Joinscope(command, version))
                ]
                for sql, real, ours in zip(filters, *answers, strict=True):
                    tally[verdict(real, ours)] += 1
                    if verdict(real, ours) == "further" and tally["further"] <= MAX_SHOWN:
                        print(
                            f"{setup[0].partition('one UInt8')[2]}\n  {sql}: {real} in ClickHouse {version}, and {ours} here"
                        )
        print(
            f"{version:>5}, seed {seed}: "
            + ", ".join(f"{tally[each]} {each}" for each in ("the same", "within 10%", "further"))
        )
