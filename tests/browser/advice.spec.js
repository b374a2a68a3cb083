import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './playground.js';

const finding = (page, rule) => page.locator(`.finding[data-rule="${rule}"]`);
const advised = (page) => expect(page.locator('.advice')).toHaveAttribute('aria-busy', 'false', { timeout: 60_000 });

test.beforeEach(async ({ page, playground }) => {
  await playground.press('24.8');
  await playground.choose('Dataset', 'Parents and children, with tags');
  await playground.press('Advice');
  await advised(page);
});

test('a finding points at the SQL, and its rewrite can be applied and undone', async ({ page, playground }) => {
  const [query, rows] = [await playground.query.textContent(), (await playground.watched()).result.total_rows];
  await finding(page, 'big-right-side').hover();
  await expect(playground.query.locator('.sql-pointed')).toHaveText(['child', '', 'AS', 'c']);

  const filter = finding(page, 'join-as-filter');
  await expect(filter.getByRole('row', { name: 'On ClickHouse' })).toContainText(/GiB → [\d.]+ MiB[\d,]+× less/);
  await filter.getByText('It assumes that id is unique in parent').click();
  await expect(filter.locator('details pre')).toContainText('HAVING count() > 1');

  await filter.getByRole('button', { name: 'Apply' }).click();
  await expect(playground.query).toContainText('c.parent_id IN (SELECT id FROM parent');
  await advised(page);
  await expect(page.getByRole('heading', { name: 'Nothing to advise' })).toBeVisible();
  expect((await playground.watched()).result.total_rows).toBe(rows);

  await playground.press('Undo');
  await expect(playground.query).toHaveText(query);
  await advised(page);
  await expect(filter).toBeVisible();
  await expect(playground.button('Undo')).toBeHidden();
});

test('a limit at size brings the settings that fit it', async ({ page, playground }) => {
  await expect(finding(page, 'will-not-fit')).toBeHidden();
  await playground.set('Limit at that size', '2 GiB');
  await expect(finding(page, 'will-not-fit').locator('pre')).toContainText("join_algorithm = 'grace_hash'", { timeout: 60_000 });
});

test('a wrong answer comes first, and a mistake in the query is said', async ({ page, playground }) => {
  await playground.write('Query', 'SELECT sum(length(p.tags)) FROM parent AS p JOIN child AS c ON c.parent_id = p.id');
  await advised(page);
  await expect(page.locator('.finding').first()).toHaveAttribute('data-rule', 'fan-out');
  await page.locator('.finding').first().hover();
  await expect(playground.query.locator('.sql-pointed').first()).toContainText('sum');
  await playground.write('Query', 'SELECT nothing FROM parent');
  await advised(page);
  await expect(page.locator('.advice .problem')).toContainText('UNKNOWN_IDENTIFIER');
});

test('findings pass axe and fit the width, light and dark', async ({ page }) => {
  for (const [colorScheme, width] of [['light', 1440], ['dark', 360]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)])).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
  }
});
