// Joinscope alone: what recording costs, how time and memory grow, and what spilling to OPFS saves.
import { AGGREGATES, ALGORITHMS, DICTIONARY } from './cases.js';
import { count, figure, median, table } from './table.js';
import { CLICKHOUSE, creations, selects } from './tables.js';

const VERSION = '26.12';
const MIB = 2 ** 20;
const GROWTH_ROWS = [1_000_000, 10_000_000];

const chosen = (cases, suite, wanted) => Object.entries(cases).filter(([name]) => wanted(suite, name));

export async function recording({ openPage, wanted, sizes, runs }) {
  const cases = chosen({ ...ALGORITHMS, ...AGGREGATES }, 'recording', wanted);
  if (cases.length === 0) return;
  const page = await openPage();
  const worker = await page.startWorker();
  const rows = Math.max(...sizes);
  const setup = [...creations(CLICKHOUSE, rows), DICTIONARY].join(';\n');
  const row = table(`recording, ${count(rows)} rows`, 'Unobserved, ms', 'Recorded, ms', 'Added', 'Reply with its trace, KB');
  for (const [name, query] of cases) {
    const Watch = { setup, query, version: VERSION, params: {}, settings: {}, real_sizes: true, prefers_groups: false };
    const replies = [];
    for (let run = 0; run < runs; run++) {
      const { body, bytes } = await worker.ask({ Watch });
      if (!body.Watched?.trace || body.Watched.problem) throw new Error(`${query}\n${body.Rejected ?? body.Watched.problem?.message}`);
      replies.push({ silent: body.Watched.stats.elapsed_ms, recorded: body.Watched.recording_ms, bytes });
    }
    const middle = (of) => median(replies.map(of));
    const added = Math.round(100 * middle(({ silent, recorded }) => recorded / silent - 1));
    row(`\`${name}\``, figure(middle((each) => each.silent)), figure(middle((each) => each.recorded)), `${added}%`, figure(replies[0].bytes / 1000));
  }
  await page.close();
}

/** Views make their rows as they are read, so that the worker's memory is the query's and not the tables'. */
function sourcesFor(query, rows) {
  const all = selects(CLICKHOUSE, rows);
  const view = (name) => `CREATE VIEW ${name} AS ${all[name]}`;
  if (query !== ALGORITHMS.direct) return Object.keys(all).map(view);
  // A dictionary loads from a table.
  return [view('child'), CLICKHOUSE.create('parent', `SELECT spread, weight FROM (${all.parent})`), DICTIONARY];
}

/** The query's median time in a new worker, its figures, and all the wasm memory that its first run left that worker with. */
async function alone({ openPage, runs }, query, rows, options) {
  const page = await openPage();
  const worker = await page.startWorker(options);
  const run = async (script) => {
    const reports = (await worker.ask({ Run: { script, version: VERSION, params: {}, settings: {} } })).body.Reports;
    const failed = reports.find(({ error }) => error);
    if (failed) throw new Error(`${script}\n${failed.message}`);
    return reports.at(-1);
  };
  await run(sourcesFor(query, rows).join(';\n'));
  const { stats, output } = await run(query);
  const [wasmBytes, times] = [await worker.memoryBytes(), []];
  while (times.length < runs) times.push((await run(query)).stats.elapsed_ms);
  await page.close();
  return { ms: median(times), wasmMiB: wasmBytes / MIB, stats, output };
}

export async function growth(bench) {
  const [small, large] = GROWTH_ROWS.map(count);
  const row = table('growth', `ms, ${small} rows`, `ms, ${large}`, 'Times as long', `Wasm MiB, ${small}`, `Wasm MiB, ${large}`, `Counted MiB, ${large}`);
  for (const [name, query] of chosen({ ...ALGORITHMS, ...AGGREGATES }, 'growth', bench.wanted)) {
    const [few, many] = [await alone(bench, query, GROWTH_ROWS[0]), await alone(bench, query, GROWTH_ROWS[1])];
    row(`\`${name}\``, ...[few.ms, many.ms, many.ms / few.ms, few.wasmMiB, many.wasmMiB, many.stats.peak_bytes / MIB].map(figure));
  }
}

const LARGE_ON_THE_RIGHT = `SELECT count(*), sum(c.amount), sum(p.weight) FROM parent AS p JOIN child AS c ON c.spread = p.spread
  SETTINGS query_plan_join_swap_table = 0`;

/** A query, and the setting that makes it spill. */
const SPILLS = {
  grace_hash: [`${LARGE_ON_THE_RIGHT}, join_algorithm = 'hash'`, 'max_bytes_before_external_join'],
  full_sorting_merge: [`${LARGE_ON_THE_RIGHT}, join_algorithm = 'full_sorting_merge'`, 'max_bytes_before_external_sort'],
  group_by: [
    'SELECT count(*), max(rows) FROM (SELECT count(*) AS rows FROM child GROUP BY spread, amount) SETTINGS max_bytes_ratio_before_external_group_by = 0',
    'max_bytes_before_external_group_by',
  ],
};
const SPILL_BYTES = 32 * MIB;

export async function spills(bench) {
  const rows = GROWTH_ROWS[1];
  const row = table(`spills, ${count(rows)} rows`, 'Wasm MiB, no limit', 'Spilled to memory', 'Spilled to OPFS', 'ms, no limit', 'ms, memory', 'ms, OPFS');
  for (const [name, [query, setting]] of chosen(SPILLS, 'spills', bench.wanted)) {
    const limited = `${query}, ${setting} = ${SPILL_BYTES}, max_bytes_ratio_before_external_sort = 0`;
    const all = [await alone(bench, query, rows), await alone(bench, limited, rows, { hasOpfs: false }), await alone(bench, limited, rows)];
    if (all.some(({ output }) => output !== all[0].output)) throw new Error(`${limited}\nSpilling changed the answer`);
    row(`\`${name}\``, ...all.map(({ wasmMiB }) => figure(wasmMiB)), ...all.map(({ ms }) => figure(ms)));
  }
}
