// The benchmark's data: `child` has the given number of rows, and each has one row of `parent`, which is a tenth as large.

/** What differs between the two dialects. DuckDB reads ClickHouse's type names. */
export const CLICKHOUSE = {
  numbers: (count) => `numbers(${count})`,
  create: (name, select) => `CREATE TABLE ${name} ENGINE = Memory AS ${select}`,
  createSorted: (name, key, select) => `CREATE TABLE ${name} ENGINE = MergeTree ORDER BY ${key} AS ${select}`,
};

export const DUCKDB = {
  numbers: (count) => `range(${count}) AS numbers(number)`,
  create: (name, select) => `CREATE TABLE ${name} AS ${select}`,
  createSorted: (name, key, select) => `CREATE TABLE ${name} AS ${select} ORDER BY ${key}`,
};

/** A number below `count` that jumps about from row to row. */
export const scattered = (count) => `number * 2654435761 % 4294967291 % ${count}`;

/** The same key in four forms: dense, spread out over 64 bits, as text, and as two columns. */
const keys = (key) => `
  CAST(${key} AS UInt32) AS dense, CAST(${key} * 11400714819 + 7 AS UInt64) AS spread, concat('customer-', ${key}) AS name,
  CAST(${key} % 4001 AS UInt32) AS a, CAST(${key} % 4003 AS UInt32) AS b`;

/** Each table's SELECT, by its name. */
export function selects({ numbers }, rows) {
  const parents = Math.ceil(rows / 10);
  return {
    parent: `
      SELECT ${keys('number')}, CAST(number % 97 AS UInt32) AS weight, CAST(number * 7 % 1000 AS UInt32) AS category,
        CAST(number * 3 AS UInt64) AS visits, CAST(number % 7919 AS Int64) AS balance, concat('Street of the Lindens ', number % 5000) AS address
      FROM ${numbers(parents)}`,
    child: `
      SELECT ${keys('pick')}, CAST(number % 1009 AS UInt32) AS amount
      FROM (SELECT number, ${scattered(parents)} AS pick FROM ${numbers(rows)}) AS picks`,
    // Four rows for each of a quarter of the parents.
    tag: `
      SELECT CAST(number % ${Math.ceil(parents / 4)} * 4 * 11400714819 + 7 AS UInt64) AS spread, CAST(number % 89 AS UInt32) AS weight
      FROM ${numbers(parents)}`,
  };
}

export const creations = (dialect, rows) => Object.entries(selects(dialect, rows)).map(([name, select]) => dialect.create(name, select));
