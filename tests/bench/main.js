// `./dev bench`. docs/performance.md has its method and its figures.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { startBrowser } from './browser.js';
import { command } from './command.js';
import { frames } from './frames.js';
import { ENGINES, race } from './race.js';
import { growth, recording, spills } from './scale.js';
import { start } from './start.js';

const HELP = `Times Joinscope beside DuckDB-Wasm and chdb-wasm in one Chromium, and checks that their answers are equal.

Usage: ./dev bench [FILTER]... [OPTION]...

  FILTER            run only the cases whose SUITE/NAME holds it, such as joins/dense or merge
                    (suites: joins, algorithms, aggregates, generation, recording, growth, spills, frames, start, command)
  --rows N,...      the large table's rows (default: 50000,5000000)
  --peers NAME,...  duckdb, chdb or none (default: duckdb,chdb)
  --runs N          timed runs of each case, of which the median counts (default: 5)
  --site FOLDER     a site that is built already, such as target/site. Without it, a release is built first.
  -h, --help        print this

The command suite needs a native release build, so it runs only with no arguments at all, or when a filter names it.`;

function misused(message) {
  console.error(`bench: ${message}\nTry ./dev bench --help`);
  process.exit(2);
}

function readArguments() {
  const text = (value) => ({ type: 'string', default: value });
  const options = { rows: text('50000,5000000'), peers: text('duckdb,chdb'), runs: text('5'), site: text(), help: { type: 'boolean', short: 'h' } };
  try {
    return parseArgs({ allowPositionals: true, options });
  } catch (error) {
    return misused(error.message);
  }
}

const positive = (option, text) => (/^[1-9]\d*$/.test(text) ? Number(text) : misused(`${option} takes whole numbers from 1, not '${text}'`));

const { values, positionals: filters } = readArguments();
if (values.help) {
  console.log(HELP);
  process.exit();
}
const peers = values.peers === 'none' ? [] : values.peers.split(',');
for (const peer of peers) if (!Object.hasOwn(ENGINES, peer)) misused(`--peers takes duckdb, chdb or none, not '${peer}'`);

let hasMatched = false;
const bench = {
  sizes: values.rows.split(',').map((rows) => positive('--rows', rows)),
  runs: positive('--runs', values.runs),
  engines: [...new Set(['joinscope', ...peers])],
  joinscope: process.env.JOINSCOPE,
  python: process.env.CHDB_PYTHON,
  wanted(suite, name) {
    const isWanted = filters.length === 0 || filters.some((filter) => `${suite}/${name}`.includes(filter));
    hasMatched ||= isWanted;
    return isWanted;
  },
};

const browser = await startBrowser(values.site ?? 'dist', process.env.PEERS);
try {
  console.log(`Chromium ${browser.version}, ${cpus().length} cores of ${cpus()[0].model}`);
  for (const suite of [race, recording, growth, spills, frames]) await suite({ ...bench, openPage: browser.openPage });
} finally {
  await browser.close();
}
if (peers.includes('duckdb')) await start({ ...bench, site: values.site ?? 'dist', peers: process.env.PEERS });
if (bench.python) command(bench);
if (!hasMatched) misused(`no case matches ${filters.join(' or ')}`);
