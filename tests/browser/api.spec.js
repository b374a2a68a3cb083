import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from './playground.js';
import { serveSite } from './site.js';

const ANSWERS = '.expected.jsonl';

/** A script is beside its answers, unless the playground ships it. */
function scriptNamed(name) {
  const paths = ['tests/conformance', 'static/scenarios'].map((folder) => `${folder}/${name}.sql`);
  return readFileSync(paths.find(existsSync), 'utf8');
}

function recorded(name) {
  return readFileSync(`tests/conformance/${name}${ANSWERS}`, 'utf8').trim().split('\n').map((line) => JSON.parse(line));
}

const outcome = ({ output, error }) => ({ rows: output.split('\n').sort(), error });

// Every test loads the module into a page of another origin.
let host;
test.beforeEach(async ({ page, site }) => {
  host = await serveSite();
  await page.goto(host.origin);
  await page.evaluate(async (url) => void (window.joinscope = await import(url)), `${site.url}joinscope.js`);
});
test.afterEach(() => host.close());

function run(page, name, clickhouse, options) {
  return page.evaluate(
    async ([clickhouse, script, options]) => {
      const db = await window.joinscope.open({ clickhouse });
      return db.run(script, options).finally(() => db.close());
    },
    [clickhouse, scriptNamed(name), options],
  );
}

test('every conformance script gives the recorded answers in wasm', async ({ page }) => {
  const names = readdirSync('tests/conformance').filter((file) => file.endsWith(ANSWERS)).map((file) => file.replace(ANSWERS, ''));
  expect(names).toEqual(expect.arrayContaining(['parent_child', 'matrix_string', 'limits.24.8']));
  for (const name of names) {
    const reports = await run(page, name, name.endsWith('.24.8') ? '24.8' : '26.12', { settings: { max_threads: 1 } });
    // The text of an EXPLAIN is our own, so none is recorded.
    const answers = recorded(name).map(({ output, error }, index) => ({ output: output ?? reports[index].output, error }));
    expect.soft(reports.map(outcome), name).toEqual(answers.map(outcome));
  }
});

test('parent_child.sql gives the same rows under 24.8', async ({ page }) => {
  expect((await run(page, 'parent_child', '24.8')).map(outcome)).toEqual(recorded('parent_child').map(outcome));
});

test('all eight queries run, and agree, on ten million children', async ({ page }) => {
  const reports = await run(page, 'parent_child', '26.12', { params: { parents: 100_000 } });
  expect(reports.filter(({ error }) => error)).toEqual([]);
  const queries = reports.filter(({ name }) => name);
  expect(queries).toHaveLength(8);
  expect(queries[0].stats.rows_read).toBeGreaterThanOrEqual(10_000_000);
  // Each query's last column is the children's tags.
  const tags = queries.map(({ output }) => output.trim().split('\n').map((row) => row.split('\t').at(-1)).sort());
  expect(tags[0].length).toBeGreaterThan(100);
  expect(tags).toEqual(tags.map(() => tags[0]));
});

test('tables last between runs, errors are reports, and a closed database refuses', async ({ page }) => {
  const [reports, refusal] = await page.evaluate(async () => {
    const db = await window.joinscope.open();
    await db.run('CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n; INSERT INTO t SELECT number FROM numbers(3)');
    const reports = await db.run('SELECT n FROM missing; SELECT n FROM t WHERE n > {least:UInt64}', {
      params: { least: 1 },
      settings: { max_block_size: 1 },
    });
    db.close();
    return [reports, await db.run('SELECT 1').catch((error) => error.message)];
  });
  expect(reports).toMatchObject([{ error: 'UNKNOWN_TABLE' }, { error: null, output: '2\n' }]);
  expect(refusal).toContain('closed');
});
