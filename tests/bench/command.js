// The native command beside ClickHouse itself, each on one thread.
import { execFileSync } from 'node:child_process';
import { AGGREGATES, ALGORITHMS, DICTIONARY } from './cases.js';
import { count, figure, table } from './table.js';
import { CLICKHOUSE, creations } from './tables.js';

const UNCACHED = 'SET collect_hash_table_stats_during_joins = 0, collect_hash_table_stats_during_aggregation = 0, use_query_condition_cache = 0';
/** As many as the timer gives ClickHouse. The best one counts. */
const RUNS = 3;

const jsonLines = (program, values, input) => execFileSync(program, values, { input, encoding: 'utf8' }).trim().split('\n').map((line) => JSON.parse(line));

export function command({ wanted, sizes, joinscope, python }) {
  const cases = Object.entries({ ...ALGORITHMS, ...AGGREGATES }).filter(([name]) => wanted('command', name));
  if (cases.length === 0) return;
  const rows = Math.max(...sizes);
  const setup = ['SET max_threads = 1', ...creations(CLICKHOUSE, rows), DICTIONARY];

  const script = [...setup, ...cases.flatMap(([name, sql]) => Array(RUNS).fill(`-- name: ${name}\n${sql}`))].join(';\n');
  const reports = jsonLines(joinscope, ['run', '-', '--report'], script);
  const steps = [...[UNCACHED, ...setup].map((sql) => [null, sql]), ...cases];
  const timings = jsonLines(python, [`${import.meta.dirname}/../calibrate/chdb_timer.py`], JSON.stringify(steps));

  const row = table(`command, ${count(rows)} rows`, 'Joinscope, ms', 'ClickHouse 26.12, ms', 'Speed over ClickHouse');
  for (const [name, theirs] of timings) {
    const own = Math.min(...reports.filter((report) => report.name === name).map(({ stats }) => stats.elapsed_ms));
    row(`\`${name}\``, figure(own), figure(theirs), figure(theirs / own));
  }
}
