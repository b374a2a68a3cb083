// What is timed. Every answer is a few whole numbers or strings, so that engines can be held to exactly the same one.
import { scattered, selects } from './tables.js';

const SUMS = 'SELECT count(*), sum(c.amount), sum(p.weight)';
const SPREAD = `${SUMS} FROM child AS c JOIN parent AS p ON c.spread = p.spread`;
const HALF = '(SELECT spread, weight FROM parent WHERE category < 500) AS p ON c.spread = p.spread';

const JOINS = {
  dense: `${SUMS} FROM child AS c JOIN parent AS p ON c.dense = p.dense`,
  spread: SPREAD,
  string: `${SUMS} FROM child AS c JOIN parent AS p ON c.name = p.name`,
  two_columns: `${SUMS} FROM child AS c JOIN parent AS p ON c.a = p.a AND c.b = p.b`,
  duplicates: `${SUMS} FROM child AS c JOIN tag AS p ON c.spread = p.spread`,
  filter_build: `${SPREAD} WHERE p.category = 7`,
  filter_probe: `${SPREAD} WHERE c.amount < 10`,
  left: `SELECT count(*), sum(c.amount), sum(coalesce(p.weight, 0)) FROM child AS c LEFT JOIN ${HALF}`,
  semi: `SELECT count(*), sum(c.amount) FROM child AS c SEMI JOIN ${HALF}`,
  anti: `SELECT count(*), sum(c.amount) FROM child AS c ANTI JOIN ${HALF}`,
  group_by: 'SELECT p.category, sum(c.amount) FROM child AS c JOIN parent AS p ON c.spread = p.spread GROUP BY p.category ORDER BY 2 DESC, 1 LIMIT 5',
  wide: `SELECT sum(c.amount), sum(p.weight), sum(p.category), sum(p.visits), sum(p.balance), max(p.name), max(p.address)
    FROM child AS c JOIN parent AS p ON c.spread = p.spread`,
};

const by = (algorithm, more = '') => `${SPREAD} SETTINGS join_algorithm = '${algorithm}'${more}`;

/** DuckDB has none of these to choose. */
export const ALGORITHMS = {
  hash: by('hash'),
  parallel_hash: by('parallel_hash'),
  grace_hash: by('grace_hash', ', grace_hash_join_initial_buckets = 8, max_bytes_before_external_join = 1000000000'),
  full_sorting_merge: by('full_sorting_merge'),
  partial_merge: by('partial_merge'),
  direct: `${SUMS} FROM child AS c JOIN parents AS p ON c.spread = p.spread SETTINGS join_algorithm = 'direct'`,
  in: 'SELECT count(*), sum(amount) FROM child WHERE spread IN (SELECT spread FROM parent WHERE category < 500)',
  asof: `${SUMS} FROM child AS c ASOF JOIN parent AS p ON c.a = p.a AND c.dense >= p.dense`,
  nested_loop: `${SUMS} FROM child AS c CROSS JOIN (SELECT weight FROM parent WHERE dense < 4) AS p WHERE c.amount > p.weight`,
};

export const DICTIONARY = `CREATE DICTIONARY parents (spread UInt64, weight UInt32)
  PRIMARY KEY spread SOURCE(CLICKHOUSE(TABLE 'parent')) LAYOUT(HASHED()) LIFETIME(0)`;

const perGroup = (key, aggregate) => `SELECT count(*), max(value) FROM (SELECT ${aggregate} AS value FROM child GROUP BY ${key}) AS groups`;

export const AGGREGATES = {
  few_groups: perGroup('amount', 'sum(a)'),
  many_groups: perGroup('spread', 'sum(amount)'),
  string_groups: perGroup('name', 'count(*)'),
  two_keys: perGroup('a, b', 'max(amount)'),
  count_distinct: perGroup('amount', 'count(DISTINCT a)'),
};

/** Only `sql` is timed. If there is a `check`, that gives the answer. */
const making = (create, sums) => (dialect, rows) => ({
  before: 'DROP TABLE IF EXISTS made',
  sql: create(dialect, rows),
  check: `SELECT count(*), ${sums} FROM made`,
});

const numbers = (dialect, rows) => `
  SELECT CAST(number AS UInt32) AS id, CAST(${scattered(rows)} AS UInt64) AS other, CAST(number % 1009 AS UInt32) AS amount
  FROM ${dialect.numbers(rows)}`;

const GENERATION = {
  numbers: making((dialect, rows) => dialect.create('made', numbers(dialect, rows)), 'sum(id), sum(other), sum(amount)'),
  with_strings: making((dialect, rows) => dialect.create('made', selects(dialect, rows).child), 'sum(dense), sum(a), max(name)'),
  sorted: making((dialect, rows) => dialect.createSorted('made', 'other', numbers(dialect, rows)), 'sum(id), sum(other), sum(amount)'),
};

const queries = (all) => Object.fromEntries(Object.entries(all).map(([name, sql]) => [name, () => ({ sql })]));

/** Each case is a function of a dialect and a number of rows. */
export const SUITES = {
  joins: { cases: queries(JOINS) },
  algorithms: { cases: queries(ALGORITHMS), without: 'duckdb' },
  aggregates: { cases: queries(AGGREGATES) },
  generation: { cases: GENERATION },
};
