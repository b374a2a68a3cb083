import { expect, test } from './playground.js';

const ROWS = 1_000_000;
const join = (rows, bytes) => `
  SELECT count(), sum(r.number) FROM numbers(${rows}) AS l JOIN numbers(${rows}) AS r ON l.number = r.number
  SETTINGS join_algorithm = 'grace_hash', grace_hash_join_initial_buckets = 8, max_bytes_before_external_join = ${bytes}`;
const LARGE = join(ROWS, 1e9);
const ANSWER = `${ROWS}\t${(ROWS * (ROWS - 1)) / 2}\n`;

/** Opens a database as `window.db`, and gives its worker, in which `self.written` counts the bytes written to OPFS. */
async function openDatabase(page, site) {
  const started = page.waitForEvent('worker');
  await page.evaluate(async (url) => void (window.db = await (await import(url)).open()), `${site.url}joinscope.js`);
  const worker = await started;
  await worker.evaluate(() => {
    const { prototype } = self.FileSystemSyncAccessHandle;
    const { write } = prototype;
    self.written = 0;
    prototype.write = function (bytes, options) {
      if (self.written >= self.quota) throw new DOMException('full', 'QuotaExceededError');
      self.written += bytes.length;
      return write.call(this, bytes, options);
    };
  });
  return worker;
}

const run = (page, sql) => page.evaluate(async (sql) => (await window.db.run(sql))[0], sql);
const written = (worker) => worker.evaluate(() => self.written);
const stored = (page) => page.evaluate(async () => Array.fromAsync((await navigator.storage.getDirectory()).keys()));

test.beforeEach(({ page, site }) => page.goto(site.origin));

test('a large spill goes to OPFS and leaves nothing there, and a small one stays in memory', async ({ page, site }) => {
  const worker = await openDatabase(page, site);
  expect((await run(page, join(1000, 1e9))).stats.joins[0].spilled_bytes).toBeGreaterThan(0);
  expect(await written(worker)).toBe(0);

  const { output, stats } = await run(page, LARGE);
  expect(output).toBe(ANSWER);
  expect(await written(worker)).toBeGreaterThan(stats.joins[0].spilled_bytes / 2);
  await expect.poll(() => stored(page)).toEqual([]);
});

test('a spill stays in memory if the browser refuses OPFS or runs out of room', async ({ page, site }) => {
  const worker = await openDatabase(page, site);
  await worker.evaluate(() => void (self.quota = 1));
  expect((await run(page, LARGE)).output).toBe(ANSWER);
  await expect.poll(() => stored(page)).toEqual([]);

  await worker.evaluate(() => void (navigator.storage.getDirectory = () => Promise.reject(new Error('refused'))));
  expect((await run(page, LARGE)).output).toBe(ANSWER);
});

test('the file of a run that is cut off is removed on close, or else by the next worker', async ({ page, site }) => {
  const startSpilling = async () => {
    const worker = await openDatabase(page, site);
    await page.evaluate((sql) => void window.db.run(sql).catch(() => {}), join(100 * ROWS, 1e9));
    await expect.poll(() => written(worker)).toBeGreaterThan(0);
  };
  await startSpilling();
  await page.evaluate(() => window.db.close());
  await expect.poll(() => stored(page)).toEqual([]);

  await startSpilling();
  await page.reload();
  expect(await stored(page)).not.toEqual([]);
  await expect
    .poll(async () => {
      await openDatabase(page, site);
      return stored(page);
    })
    .toEqual([]);
});
