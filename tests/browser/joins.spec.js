import { expect, test } from './playground.js';

test('the lit line of the pseudocode follows the run', async ({ page, playground }) => {
  const lit = page.locator('.pseudocode [aria-current]');
  await playground.goToEvent((event) => event.BucketsDoubled);
  await expect(lit).toContainText('double the buckets');

  await playground.set('Memory limit', 'no limit');
  await playground.press('hash');
  await playground.goToEvent((event) => event.ResizeBegan);
  await expect(page.locator('.pseudocode h2')).toHaveText('hash');
  await expect(lit).toContainText('grow');
});

test('an algorithm that ClickHouse refuses is greyed out, and says why', async ({ page, playground }) => {
  await playground.write('Query', 'SELECT c.id FROM child AS c ANTI LEFT JOIN parent AS p ON p.id = c.parent_id');
  const refused = page.getByRole('group', { name: 'Algorithm' }).locator('[aria-disabled]');
  await expect(refused).toHaveText(['full_sorting_merge', 'partial_merge']);
  await playground.button('partial_merge').click({ force: true });
  await expect(page.locator('.algorithms .notice')).toContainText('partial_merge cannot run LEFT ANTI joins');
  await expect(page.locator('.algorithms .notice')).toContainText('NOT_IMPLEMENTED');
  await expect(playground.button('grace_hash')).toHaveAttribute('aria-pressed', 'true');
});

test('any join of a chain can be watched', async ({ playground }) => {
  await playground.write(
    'Query',
    `SELECT count() FROM child AS c JOIN parent AS p ON p.id = c.parent_id JOIN (SELECT 7 AS n) AS lucky ON n = p.id
     SETTINGS query_plan_optimize_join_order_limit = 0`,
  );
  expect((await playground.watched()).trace.join.right.name).toBe('parent');
  await playground.choose('Join to watch', 'child ⋈ parent ⋈ lucky');
  await playground.goTo(0);
  await expect(playground.sentence).toContainText('lucky');
});

test('filler is marked in the result, and a real zero is not', async ({ page, playground }) => {
  await playground.write(
    'Query',
    `SELECT l.number, r.number FROM numbers(3) AS l LEFT JOIN numbers(2) AS r ON l.number = r.number ORDER BY l.number`,
  );
  await playground.button('Result').click();
  const cells = page.getByRole('region', { name: 'Query result' }).locator('td:nth-child(2)');
  await expect(cells).toHaveText(['0', '1', '0filler']);
});

test('with the limit left alone, every algorithm finishes, and those made for it spill or switch', async ({ playground }) => {
  for (const version of ['26.12', '24.8']) {
    await playground.press(version);
    for (const algorithm of ['hash', 'parallel_hash', 'auto', 'full_sorting_merge', 'partial_merge', 'grace_hash']) {
      await playground.press(algorithm);
      const { problem, stats } = await playground.watched();
      const [join] = stats.joins;
      const hasGivenWay = join.spilled_bytes > 0 || join.algorithm === 'partial_merge';
      const shouldGiveWay = !['hash', 'parallel_hash'].includes(algorithm);
      expect([problem, hasGivenWay], `${algorithm} in ${version}`).toEqual([null, shouldGiveWay]);
    }
  }
  await playground.choose('Example query', 'orphans by NOT IN');
  expect((await playground.watched()).problem).toBeNull();
});
