import { readFile } from 'node:fs/promises';
import { expect, test } from './playground.js';

const row = (page, name) => page.locator('.bars tr', { has: page.getByRole('button', { name, exact: true }) });

async function pressAndWait(playground, name) {
  await playground.press(name);
  await expect(playground.page.locator('.compare')).toHaveAttribute('aria-busy', 'false');
}

// In 26.12 every hash join can spill, so none would fail.
test.beforeEach(async ({ playground }) => {
  await playground.press('24.8');
  await pressAndWait(playground, 'Compare');
});

test('every algorithm has a row, also one that fails or is refused, and a row opens its steps', async ({ page, playground }) => {
  await expect(page.locator('.compare-headline')).toHaveText(/^\d of 8 strategies finish \(\d peaks? above the limit of .*\), with the same rows$/);
  await expect(row(page, 'hash')).toContainText('MEMORY_LIMIT_EXCEEDED');
  await expect(row(page, 'direct')).toContainText('NOT_IMPLEMENTED');
  await expect(row(page, 'grace_hash')).toContainText(/in \d+ buckets/);
  await row(page, 'partial_merge').getByRole('button').click();
  await playground.settle();
  await expect(playground.sentence).toBeVisible();
  expect((await playground.watched()).trace.join.algorithm).toBe('partial_merge');
});

test('queries with other rows are called out, and those with the same rows are ranked', async ({ page, playground }) => {
  await pressAndWait(playground, 'Queries');
  await expect(page.getByRole('alert')).toContainText('The results differ');

  await playground.choose('Dataset', 'Parents and children, with tags');
  await playground.set('Parents', 3000);
  for (const name of ['both sides columns', 'right side shrunk', 'both sides shrunk']) await page.getByRole('checkbox', { name }).uncheck();
  await expect(page.locator('.compare-headline')).toHaveText('All 5 strategies finish, with the same rows');
  await expect(page.locator('.compare-verdict')).toContainText(/^child on the right needs [\d.,]+ times the memory/);

  await pressAndWait(playground, 'Versions');
  await expect(page.locator('.bars tbody button')).toHaveText(['ClickHouse 24.8', 'ClickHouse 26.12']);
});

test('a race plays its stages on one clock', async ({ page, playground }) => {
  await pressAndWait(playground, 'Race');
  const [clock, sentences] = [page.getByRole('slider', { name: 'Race clock' }), page.locator('.race .sentence')];
  await expect(sentences).toHaveCount(2);
  await clock.fill('300');
  await expect(sentences).toHaveText([/^Done/, /^Done/]);
  await clock.fill('299');
  await expect(sentences.last()).not.toHaveText(/^Done/);
});

test('a sweep marks where strategies start to spill or fail', async ({ page, playground }) => {
  await playground.press('Sweep');
  await page.getByRole('combobox', { name: 'Sweep over' }).selectOption({ label: 'Memory limit' });
  await expect(page.locator('.sweep-legend li', { hasText: /^\dhash ✕/ })).toContainText('fails from');
  await expect(page.locator('.sweep-legend li', { hasText: 'grace_hash' })).toContainText('spills from');
  await expect(page.getByRole('img', { name: 'Peak memory against Memory limit' }).locator('.turn').first()).toBeVisible();
});

test('an estimate is labelled, follows its size, and exports at that size', async ({ page, playground }) => {
  await pressAndWait(playground, 'Estimated at scale');
  await playground.enter('Limit at that size', '1 GiB');
  await playground.enter('Rows in the largest table', '10g');
  await expect(page.locator('.compare-body')).toContainText('Estimated for real ClickHouse with 2 threads and 10,000,000,000 rows');
  await expect(row(page, 'hash')).toContainText(/≈ [\d.]+ GiB.*MEMORY_LIMIT_EXCEEDED/);

  await pressAndWait(playground, 'Take it to ClickHouse');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'Download' }).click()]);
  const script = await readFile(await download.path(), 'utf8');
  expect(script).toContain('SET param_parents = 5000000000;');
  expect(script).toContain('FROM system.query_log');
});
