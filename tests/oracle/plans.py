"""Compares the plans of random queries: the sides and kind of each join, and where each filter ends up."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from .engines import NEW, VERSIONS, ClickHouse, Joinscope

QUERIES_PER_DATA_SET = 50
MAX_SHOWN = 5
TABLES = ("ta", "tb", "tc", "td")
KINDS = ["INNER"] * 8 + ["LEFT"] * 4 + ["RIGHT", "FULL", "ANY LEFT", "ANY INNER", "SEMI LEFT", "ANTI LEFT"]
# Each takes a table and a number by which it can be found in a plan.
FILTERS = ["{}.v = {}", "{}.v < {}", "{}.v > {}", "{}.id < {}", "{}.id > {}", "{}.v + 1 = {}"]
MARK = re.compile(r"\b70\d\d(?=\b|_)")
STEP = re.compile(
    r"(Join|Filter|Read|ReadFrom\w+|Aggregating|Limit|Distinct|BuildRuntimeFilter|Expression|Sorting|Output)( \(|$)"
)


@dataclass
class Step:
    indent: int
    heading: str
    details: str = ""
    inputs: list["Step"] = field(default_factory=list)

    def tables(self) -> str:
        # ClickHouse does not name a Memory table, so only one is.
        own = re.findall(r"^Read.*?\b(t[a-d])\b", self.heading.replace("MemoryStorage", " td"))
        return "".join(sorted(own + re.findall("t.", "".join(each.tables() for each in self.inputs))))

    def facts(self) -> Iterator[str]:
        """What the two engines must agree on."""
        place = "prewhere" if self.heading.startswith("Read") else self.heading.split()[0].lower()
        if place == "join":
            words = re.findall(r"\b(inner|left|right|full|cross|any|semi|anti)\b", self._kind().lower())
            yield f"{' '.join(words)} join of {' with '.join(each.tables() for each in self.inputs)}"
        for line in self.details.splitlines():
            if re.match("Keeps|PREWHERE|On|Filter column|Prewhere filter column|Join conditions|Clauses", line):
                yield from (f"{mark} in {place} on {self.tables()}" for mark in MARK.findall(line))
            if re.search(r"RF\d|^Runtime filter:", line) and place in ("prewhere", "filter"):
                yield f"runtime filter on {self.tables()}"
        for each in self.inputs:
            yield from each.facts()

    def _kind(self) -> str:
        return " ".join(re.findall(r"(?:Type|Strictness): (\w+)", self.details)) or self.heading


def facts(sql: str, explained: str) -> set[str]:
    stack = [Step(-1, "Output")]
    for line in explained.splitlines():
        text = line.lstrip(" │├└─")
        if STEP.match(text):
            step = Step(len(line) - len(text), text)
            stack = [each for each in stack if each.indent < step.indent]
            stack[-1].inputs.append(step)
            stack.append(step)
        else:
            stack[-1].details += f"{text}\n"
    # 24.8 can print a condition on a table that it is not about, where it has become a constant.
    owners = {mark: table for table, mark in re.findall(r"(t.)\.v[ +1<=>]+(70\d\d)", sql)}
    found = {fact for fact in stack[0].facts() if owners.get(fact[:4], "") in fact.rpartition(" ")[2]}
    # It also still prints one above a join that it has moved below.
    moved = {fact[:4] for fact in found if re.fullmatch(r"70.. in \w+ on t.", fact)}
    return {fact for fact in found if not (fact[:4] in moved and re.search(r"filter on t.t.", fact))}


def setup(random: Random) -> Iterator[str]:
    for table in TABLES:
        engine = "Memory" if table == "td" and random.random() < 0.4 else "MergeTree ORDER BY id"
        rows = random.choice([300, 5000, 20000, 60000]) + random.randrange(200)
        columns = f"intDiv(number * 20000, {rows}), intHash64(number) % 9000, number % 8000, 'x'"
        yield f"CREATE TABLE {table} (id UInt64, k UInt64, v UInt32, s String) ENGINE = {engine}"
        yield f"INSERT INTO {table} SELECT {columns} FROM numbers({rows})"


def query(random: Random) -> str:
    tables = random.sample(TABLES, random.choice([2, 2, 3, 3, 4]))
    marks = iter(range(7001, 7100))

    unfiltered = {table: random.sample(["id", "v"], 2) for table in tables}

    # 26.12 folds two conditions on one column into one.
    def condition(table: str) -> str:
        if not unfiltered[table]:
            return f"{table}.s != ''"
        column = f"{{}}.{unfiltered[table].pop()} "
        return random.choice([each for each in FILTERS if each.startswith(column)]).format(table, next(marks))

    def source(table: str) -> str:
        grouped = f"(SELECT k, k AS id, max({table}.v) AS v, any({table}.s) AS s FROM {table} GROUP BY k)"
        sources = [table] * 12 + [f"(SELECT * FROM {table} LIMIT 2000) AS {table}", f"{grouped} AS {table}"]
        if random.random() < 0.07:
            return f"(SELECT * FROM {table} WHERE {condition(table)}) AS {table}"
        return random.choice(sources)

    sql = source(tables[0])
    for index, table in enumerate(tables[1:], 1):
        on = f"{random.choice(tables[:index])}.{random.choice(['k', 'id'])} = {table}.{random.choice(['k', 'id'])}"
        on += f" AND {condition(table)}" if random.random() < 0.15 else ""
        sql += f" {random.choice(KINDS)} JOIN {source(table)} ON {on}"
    conditions = [condition(random.choice(tables)) for _ in range(random.choice([0, 0, 1, 1, 2]))]
    sql += f" WHERE {' AND '.join(conditions)}" if conditions else ""
    read = ", ".join(f"max({table}.s)" for table in tables if table == tables[0] or random.random() < 0.8)
    return f"SELECT {read} FROM {sql}"


def compare_plans(environments: Path, command: Path, seed: int, count: int) -> None:
    tally: Counter[tuple[str, str, bool]] = Counter()
    for version in VERSIONS:
        shown = 0
        with closing(ClickHouse(environments, version)) as clickhouse:
            for start in range(0, count, QUERIES_PER_DATA_SET):
                random = Random(f"{seed}/{start}")
                tables = list(setup(random))
                # Otherwise a plan depends on the queries before it.
                tables += ["SET collect_hash_table_stats_during_joins = 0"] if version == NEW else []
                queries = [
                    f"EXPLAIN actions = 1 {query(random)}" for _ in range(min(QUERIES_PER_DATA_SET, count - start))
                ]
                answers = [each.run(tables, queries) for each in (clickhouse, Joinscope(command, version))]
                for sql, real, ours in zip(queries, *answers, strict=True):
                    real_facts, our_facts = (
                        facts(sql, each.output) | ({each.error} if each.error else set()) for each in (real, ours)
                    )
                    tally[version, "one join" if sql.count(" JOIN ") == 1 else "a chain", real_facts == our_facts] += 1
                    if real_facts != our_facts and (shown := shown + 1) <= MAX_SHOWN:
                        print(f"{sql}\n  only in ClickHouse {version}: {sorted(real_facts - our_facts)}")
                        print(f"  only in Joinscope: {sorted(our_facts - real_facts)}")
    for release, size in sorted({key[:2] for key in tally}):
        same, other = tally[release, size, True], tally[release, size, False]
        print(f"{release:>5}, {size}: the same plan in {same} of {same + other}")
