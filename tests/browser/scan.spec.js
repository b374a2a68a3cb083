import { expect, test } from './playground.js';

const section = (page, table) => page.getByRole('region', { name: `Read of ${table}` });

/** The share of a column's strip that is drawn with this class. */
function shareDrawn(page, column, fate) {
  return section(page, 'clicks')
    .getByRole('img', { name: `${column}:` })
    .evaluate((strip, fate) => {
      const widths = [...strip.querySelectorAll(fate)].map((run) => run.getBoundingClientRect().width);
      return widths.reduce((sum, width) => sum + width, 0) / strip.getBoundingClientRect().width;
    }, fate);
}

async function shareCounted(playground) {
  const { granules, tiles } = (await playground.watched()).plan.nodes.find(({ subject }) => subject === 'clicks').columns.Scanned;
  return tiles.reduce((sum, { visited }) => sum + visited, 0) / granules;
}

test.beforeEach(async ({ playground }) => {
  await playground.choose('Dataset', 'Clicks, for sort keys and indexes');
  await playground.press('Reads');
});

test('changing the sort key changes the granules drawn as read', async ({ page, playground }) => {
  const before = await shareDrawn(page, 'url', '.read');
  expect(before).toBeLessThan(0.15);
  expect(before).toBeCloseTo(await shareCounted(playground), 2);
  await expect(section(page, 'clicks')).toContainText('skipped by the primary key');

  await playground.press('Set-up script');
  const script = await page.getByRole('textbox', { name: 'Set-up script', exact: true }).textContent();
  await playground.write('Set-up script', script.replace('ORDER BY (site, day)', 'ORDER BY url'));
  await playground.press('Reads');
  expect(await shareDrawn(page, 'url', '.read')).toBeCloseTo(1, 2);
  await expect(section(page, 'clicks')).not.toContainText('skipped by the primary key');
});

test('each skipped granule says what skipped it', async ({ page, playground }) => {
  for (const [query, index] of [['by the partition', 'partition'], ['by a skip index', 'index by_serial']]) {
    await playground.choose('Example query', query);
    await expect(section(page, 'clicks').locator(`.skipped[title*="${index}"]`).first()).toBeVisible();
    expect(await shareDrawn(page, 'url', '.skipped')).toBeCloseTo(1 - (await shareCounted(playground)), 2);
  }
  await playground.choose('Example query', 'by a projection');
  await expect(section(page, 'clicks (projection by_visitor)')).toBeVisible();
});

test('the types of the right side show in what the join takes', async ({ page, playground }) => {
  const join = page.getByRole('region', { name: 'Columns in the join' });
  await playground.choose('Example query', 'narrow types');
  await expect(join).toContainText('UInt8, 1 B a row');
  await expect(join).toContainText('LowCardinality(String), 1 B a row');
  await playground.choose('Example query', 'wide types');
  await expect(join).toContainText('Nullable(UInt64), 9 B a row');
});
