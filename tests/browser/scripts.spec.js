// A post's script, pasted whole into the page.
import { expect, test } from './playground.js';

const POST = `CREATE TABLE shop.users ENGINE = MergeTree ORDER BY id AS SELECT number AS id FROM numbers(5);
CREATE VIEW shop.pairs AS SELECT id FROM shop.users AS a JOIN shop.users AS b USING id;
-- name: total
SELECT count() FROM shop.pairs FORMAT Null;
-- name: explained
EXPLAIN SELECT id FROM shop.pairs;
SYSTEM FLUSH LOGS;
-- name: logged
SELECT count(), sum(read_rows) FROM system.query_log WHERE type = 'QueryFinish' AND query_kind = 'Select';
DROP DATABASE shop;`;

test('each query of a pasted script gives what it gives at its place', async ({ page, playground }) => {
  await playground.choose('Data', 'Your own script');
  await playground.write('Set-up script', POST);
  const resultOf = async (query) => {
    await playground.choose('Example query', query);
    await page.getByText('Result', { exact: true }).click();
  };
  const cells = page.getByRole('region', { name: 'Query result' }).getByRole('cell');

  await resultOf('total');
  await expect(cells).toHaveText(['5']);

  await resultOf('explained');
  const lines = (await page.getByRole('region', { name: 'EXPLAIN' }).innerText()).split('\n');
  expect(lines.filter((line) => /^ {3}.*Read.*users/.test(line))).toHaveLength(2);

  await resultOf('logged');
  await expect(cells).toHaveText(['1', '10']);
});
