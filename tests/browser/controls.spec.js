import { expect, test } from './playground.js';

test('the editor is fetched on the first click, and takes the place of the text', async ({ page, playground }) => {
  const fetched = () => page.evaluate(() => performance.getEntriesByType('resource').some(({ name }) => name.endsWith('editor.js')));
  const look = async () => [await playground.query.boundingBox(), await playground.query.locator('span').allTextContents()];
  const [box, pieces] = await look();
  expect(await fetched()).toBe(false);
  await playground.query.click();
  await expect(page.locator('.cm-focused')).toBeVisible();
  expect(await fetched()).toBe(true);
  const [boxAfter, piecesAfter] = await look();
  expect(boxAfter).toEqual(box);
  expect(pieces).toEqual(expect.arrayContaining(piecesAfter));
});

test('an error is underlined in place until it is mended', async ({ page, playground }) => {
  const query = (column) => `SELECT '😀', p.${column} FROM child AS c JOIN parent AS p ON p.id = c.parent_id`;
  await playground.write('Query', query('nmae'));
  await expect(page.locator('.sql-error')).toHaveText('p.nmae');
  await expect(page.getByRole('alert')).toContainText('UNKNOWN_IDENTIFIER');
  await playground.write('Query', query('name'));
  await expect(page.locator('.sql-error')).toHaveCount(0);
  await expect(playground.sentence).toBeVisible();
});

test('swapping the sides builds the table from the other one, with the same result', async ({ page, playground }) => {
  const rows = async () => (await playground.watched()).result.rows.map(String).sort();
  const before = await rows();
  await expect(page.locator('.heading.right b')).toHaveText('parent');
  await playground.press('Swap sides');
  await expect(page.locator('.heading.right b')).toHaveText('child');
  await expect(playground.query.locator('.right').first()).toContainText('child');
  expect(await rows()).toEqual(before);
});

test("a control keeps the reader's place", async ({ playground }) => {
  await playground.goToEvent((event) => event.PhaseBegan === 'Probe');
  await playground.set('Parents', 32);
  const { steps } = (await playground.watched()).trace;
  expect(steps[await playground.step()].event).toEqual({ PhaseBegan: 'Probe' });
  await expect(playground.button('Play')).toBeVisible();
});

test('real sizes start the table at 256 cells', async ({ page, playground }) => {
  await page.locator('summary', { hasText: 'Scaled down' }).click();
  await expect(page.getByRole('listitem').getByText('cells, not 256')).toBeVisible();
  await page.getByRole('checkbox', { name: 'Real sizes' }).check();
  await playground.settle();
  await playground.goToEvent((event) => event.TableCreated);
  await expect(playground.sentence).toContainText('256 cells');
});

test('long work shows its progress, can be cancelled, and gives way to a newer request', async ({ page, playground }) => {
  await playground.choose('Dataset', 'Parents and children, with tags');
  await expect(page.getByRole('combobox', { name: 'Example query' }).getByRole('option')).toHaveCount(8);
  await playground.enter('Children per parent', 10_000);
  await expect(page.getByText(/of 100,000,000 rows/)).toBeVisible();
  await playground.button('Cancel').click();
  await expect(page.getByRole('alert')).toContainText('Cancelled');

  await playground.button('Run again').click();
  await expect(playground.button('Cancel')).toBeVisible();
  await playground.set('Children per parent', 2);
  await playground.goToEvent((event) => event === 'Finished');
  await expect(playground.sentence).toContainText('20,000 child rows');
});

test('a crashed worker is replaced, and the reader is told', async ({ page, playground }) => {
  await playground.enter('Parents', '20m');
  await expect(playground.button('Cancel')).toBeVisible();
  await page.workers()[0].evaluate(() => void Promise.reject(new Error('out of luck')));
  await expect(page.getByRole('alert')).toContainText(/crashed.*out of luck/);
  await playground.set('Parents', 5);
  await expect(page.locator('.heading.right')).toContainText('of 5 rows');
});

test("the reader's own script gets sliders, and its text stays text", async ({ page, playground }) => {
  await playground.choose('Dataset', 'Your own script');
  await playground.write(
    'Set-up script',
    `SET param_n = 3; -- slider: <i>Rows</i>, 1..9
     CREATE TABLE t (k String) ENGINE = MergeTree ORDER BY k;
     INSERT INTO t SELECT concat('<img src=x>', toString(number)) FROM numbers({n:UInt64});
     SELECT a.k FROM t AS a JOIN t AS b ON a.k = b.k;`,
  );
  await playground.set('<i>Rows</i>', 4);
  await playground.press('Steps');
  await playground.goToEvent((event) => event.Row?.[1].Found);
  await expect(playground.sentence).toContainText('<img src=x>0');
  await playground.press('Result');
  await expect(page.getByRole('region', { name: 'Query result' }).getByRole('cell')).toHaveCount(4);
  await expect(page.locator('img')).toHaveCount(0);
});

test('the first click in the editor puts the cursor where it lands', async ({ page, playground }) => {
  const { width, height } = await playground.query.boundingBox();
  await playground.query.click({ position: { x: width - 10, y: height - 14 } });
  await expect(page.locator('.cm-focused')).toBeVisible();
  await page.keyboard.type(' LIMIT 1');
  await expect(playground.query).toContainText('c.parent_id LIMIT 1');
});

test('typed text survives a change of dataset', async ({ page, playground }) => {
  await playground.choose('Data', 'Your own script');
  await playground.write('Set-up script', 'CREATE TABLE mine (n UInt8) ENGINE = Memory; SELECT n FROM mine');
  await playground.choose('Data', 'Families, with short keys');
  await playground.choose('Data', 'Your own script');
  await expect(page.getByRole('textbox', { name: 'Set-up script' })).toContainText('CREATE TABLE mine');
  await expect(playground.query).toContainText('SELECT n FROM mine');
});
