import { expect, test } from './playground.js';

/** What the trace says is in each bucket's file for one side, just after `step`. */
function bucketsInTrace({ rows, steps }, step, side) {
  const files = [];
  for (const { event } of steps.slice(0, step + 1)) {
    while (files.length < (event.BucketsCreated ?? event.BucketsDoubled)?.buckets) files.push(new Set());
    for (const share of event.BlockSplit?.spilled ?? []) share.rows.ids.forEach((id) => files[share.bucket].add(id));
    event.BlockLoaded?.rows.ids.forEach((id) => files[event.BlockLoaded.bucket].delete(id));
  }
  const keys = (file) => [...file].filter((id) => rows[id].side === side).map((id) => Number(rows[id].key));
  return files.map((file) => keys(file).sort((a, b) => a - b));
}

test('opens on a join that is playing, and soon collides, resizes and spills', async ({ playground }) => {
  await expect(playground.button('Pause')).toBeVisible();
  await expect.poll(() => playground.step()).toBeGreaterThan(2);
  const opening = (await playground.watched()).trace.steps.slice(0, 40).map(({ event }) => JSON.stringify(event));
  expect(opening.join()).toMatch(/Hashed.*Collided.*ResizeBegan.*LimitReached.*BlockSplit/);
});

test("a lower memory limit spills the engine's own buckets onto the screen", async ({ page, playground }) => {
  await playground.set('Memory limit', 'no limit');
  await expect(page.getByText('not used in this run')).toBeVisible();

  const slider = page.getByRole('slider', { name: 'Memory limit' });
  while ((await playground.watched()).stats.joins[0].buckets < 4) {
    await slider.press('ArrowLeft');
    await playground.settle();
  }
  await expect(page.locator('.settings')).toContainText('max_bytes_before_external_join');
  const { trace } = await playground.watched();

  await playground.press('To the start');
  while (!(await playground.sentence.textContent()).includes('must spill')) await page.getByRole('button', { name: /^Next/ }).click();
  while (!trace.steps[await playground.step()].event.BlockSplit) await playground.press('Step forward');
  const firstSpill = bucketsInTrace(trace, await playground.step(), 'Right');
  expect(firstSpill.flat()).not.toEqual([]);
  await expect.poll(() => playground.bucketsOnScreen('right')).toEqual(firstSpill);

  await playground.goToEvent((event) => event.PhaseBegan?.LoadBucket);
  for (const side of ['Left', 'Right']) {
    const expected = bucketsInTrace(trace, await playground.step(), side);
    await expect.poll(() => playground.bucketsOnScreen(side.toLowerCase())).toEqual(expected);
  }
});

test('keys 1 to 24 fall into four buckets as they do in ClickHouse', async ({ playground }) => {
  await playground.set('Memory limit', '64 KiB');
  await playground.write(
    'Query',
    'SELECT c.id FROM child AS c JOIN parent AS p ON p.id = c.parent_id SETTINGS grace_hash_join_initial_buckets = 4',
  );
  await playground.goToEvent((event) => event.PhaseBegan === 'Probe');
  await expect
    .poll(() => playground.bucketsOnScreen('right'))
    .toEqual([[], [5, 10, 15, 19, 22], [3, 6, 9, 12, 16, 21], [1, 4, 11, 14, 18, 23, 24]]);
  const inTable = await playground.page.locator('.row.head:not(.gone)').allTextContents();
  expect(inTable.map(Number).sort((a, b) => a - b)).toEqual([2, 7, 8, 13, 17, 20]);
});

test('a resize shows both arrays, and then only the new one', async ({ page, playground }) => {
  const { event } = await playground.goToEvent((event) => event.ResizeBegan);
  await expect(page.locator('.cell.old')).toHaveCount(event.ResizeBegan.cells / 4);
  await expect(page.locator('.cell.new')).toHaveCount(event.ResizeBegan.cells);
  await playground.press('Step forward');
  await expect(page.locator('.cell')).toHaveCount(event.ResizeBegan.cells);
});

test('a row can be followed, and an output row leads to its step', async ({ page, playground }) => {
  const { steps } = (await playground.watched()).trace;
  const firstOutput = steps.findIndex((step) => step.output);
  await playground.goTo(firstOutput + 2);
  await page.locator('.output').first().hover();
  await expect(page.locator('.followed-row')).toContainText('parent_id = ');
  await expect(page.locator('.outline.left.followed')).toHaveCount(1);
  await page.locator('.output button').first().click();
  expect(await playground.step()).toBe(firstOutput);
  await expect(playground.sentence).toContainText('A match');

  await playground.press('Result');
  await page.getByRole('region', { name: 'Join output' }).getByRole('button').last().click();
  await expect.poll(() => playground.step()).toBe(steps.findLastIndex((step) => step.output));
});

test('a query that runs out of memory plays up to its failure and says what held it', async ({ page, playground }) => {
  await playground.press('24.8');
  await playground.press('hash');
  await playground.set('Memory limit', 1280);
  await expect(page.locator('.settings')).toContainText('max_memory_usage');
  await expect(page.getByRole('alert')).toContainText('MEMORY_LIMIT_EXCEEDED');
  await playground.goToEvent((event) => event.Failed);
  await expect(playground.sentence).toContainText(/fails with MEMORY_LIMIT_EXCEEDED.* for table cells.* for stored blocks/);
});

test('a million parents play as blocks, under a limit that suits them', async ({ page, playground }) => {
  const teachingLimit = await playground.field('Memory limit').inputValue();
  await playground.set('Parents', '1m');
  await expect(playground.field('Memory limit')).toHaveValue(/MiB/);
  await expect(page.getByText(`the limit moved from ${teachingLimit}`)).toBeVisible();

  const { snapshot } = await playground.goToEvent((event) => event.PhaseBegan === 'Probe');
  await expect(page.locator('.caption')).toContainText('A sample: 1,024 of the');
  await expect(page.locator('.bucket')).toHaveCount(snapshot.counters.buckets.length);
  const drawn = await page.locator('.sample.single path').getAttribute('d');
  expect(drawn.match(/M/g)).toHaveLength(snapshot.occupancy.match(/1/g).length);
  await page.keyboard.press('End');
  // The runtime filter keeps some orphans from reaching the join.
  await expect(playground.sentence).toContainText(/child rows and 1,000,000 parent rows gave 1,800,416 output rows/);

  await playground.set('Parents', 24);
  await expect(playground.field('Memory limit')).toHaveValue(teachingLimit);
});

test('the keyboard plays, steps and follows', async ({ page, playground }) => {
  const last = (await playground.watched()).trace.steps.length - 1;
  for (const [key, step] of [['End', last], ['ArrowLeft', last - 1], ['Home', 0], ['ArrowRight', 1]]) {
    await page.keyboard.press(key);
    await expect.poll(() => playground.step()).toBe(step);
  }
  await page.getByRole('group', { name: /^The join/ }).press('ArrowDown');
  await expect(page.locator('.followed-row')).toContainText('not read yet');
  await page.keyboard.press('Space');
  await expect.poll(() => playground.step()).toBeGreaterThan(1);
  await page.keyboard.press('Space');
  await expect(playground.button('Play')).toBeVisible();
});

test('a crowd of rows is drawn as one, and each of them can still be followed', async ({ page, playground }) => {
  await playground.set('Parents', 600);
  await playground.set('Memory limit', '16 KiB');
  await playground.goToEvent((event) => event.PhaseBegan?.ProbeBucket === 1);
  const crowd = page.locator('.throng.right path').first();
  expect((await crowd.getAttribute('d')).match(/M/g).length).toBeGreaterThan(400);
  expect(await page.locator('.row').count()).toBeLessThan(200);
  const [x, y] = await crowd.evaluate((path) => {
    const corner = path.getPointAtLength(0).matrixTransform(path.getScreenCTM());
    return [corner.x, corner.y];
  });
  await page.mouse.move(Math.floor(x) + 2, Math.floor(y) + 2);
  await expect(page.locator('.followed-row')).toContainText(/^parent/);
  await expect(page.locator('.row.followed')).toHaveCount(1);
});
