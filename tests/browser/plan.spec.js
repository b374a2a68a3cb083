import { expect, test } from './playground.js';

const node = (page, text) => page.locator('.plan-node').filter({ has: page.locator('header', { hasText: text }) });
const rule = (page, name) => page.locator('.rules dl > div', { has: page.locator('dt b', { hasText: name }) });

async function openRareTags(playground, query) {
  await playground.choose('Dataset', 'Parents and children, with tags');
  await playground.choose('Example query', query);
  await playground.press('Plan');
}

test('every step shows the figures that the engine counted, and edges are as thick as their rows', async ({ page, playground }) => {
  await playground.press('Plan');
  const { nodes } = (await playground.watched()).plan;
  await expect(page.locator('.plan-node')).toHaveCount(nodes.length);
  const rows = (table) => nodes.find(({ subject }) => subject === table).figures.rows;
  await expect(node(page, 'child')).toContainText(`${rows('child')} rows`);
  await expect(node(page, 'Join').locator('.figures')).toContainText(/rows.*out.*memory/);
  const width = async (side) => Number(await page.locator(`.plan path.${side}`).getAttribute('stroke-width'));
  expect((await width('left')) / (await width('right'))).toBeCloseTo(rows('child') / rows('parent'), 1);
});

test('pointing at a step marks its SQL, and clicking a join opens its stage', async ({ page, playground }) => {
  await playground.write(
    'Query',
    "SELECT '😀', kind FROM child AS c JOIN parent AS p ON p.id = c.parent_id ANY LEFT JOIN pet ON pet.child_id = c.id",
  );
  await playground.press('Plan');
  await node(page, 'LEFT ANY').hover();
  await expect.poll(async () => (await page.locator('.sql-pointed').allTextContents()).join('')).toBe('ANY LEFT JOIN pet ON pet.child_id = c.id');
  await node(page, 'LEFT ANY').click();
  await playground.settle();
  await expect(playground.sentence).toBeVisible();
  expect((await playground.watched()).trace.join.right.name).toBe('pet');
});

test('the costliest step and the rules explain why one way to write the join is slow', async ({ page, playground }) => {
  await openRareTags(playground, 'child on the right');
  await expect(page.locator('.costliest header')).toContainText('Join');
  await expect(rule(page, 'Side swap')).toContainText('there is no row estimate for parent');

  await playground.choose('Example query', 'semi filter in where');
  await expect(rule(page, 'Filter pushdown')).toContainText('stays above the join');

  await playground.choose('Example query', 'parent on the right');
  await expect(node(page, 'child')).toContainText('Runtime filter');
  await playground.press('24.8');
  await expect(node(page, 'child')).not.toContainText('Runtime filter');
  await expect(rule(page, 'Runtime filter')).toContainText('ClickHouse 24.8 has no such step');
  await expect(page.locator('.plan-headline')).toContainText('the read of child');
});

test('the stage says when the planner has swapped the sides', async ({ page, playground }) => {
  await playground.choose('Example query', 'parents with children');
  await expect(page.locator('.planner-remarks')).toHaveCount(0);
  await page.getByRole('checkbox', { name: 'Real sizes' }).check();
  await expect(page.locator('.planner-remarks')).toContainText('parent goes to the right side');
  expect((await playground.watched()).trace.join.right.name).toBe('parent');
  await playground.press('See the plan');
  await expect(node(page, 'Join')).toContainText('parent (swapped)');
});
