// My tables, and scripts that are too large for the tab.
import { expect, test } from './playground.js';

const DDL = String.raw`   ┌─statement─────────────────────────────────┐
1. │ CREATE TABLE secret.accounts             ↴│
   │↳(id UUID, tier LowCardinality(String))   ↴│
   │↳ENGINE = SharedMergeTree('/t', '{replica}') ORDER BY id │
   └───────────────────────────────────────────┘
CREATE TABLE secret.payments\n(\n    id UInt64 CODEC(ZSTD(1)),\n    account_id UUID COMMENT \'who paid\',\n    amount Decimal(18, 2),\n    origin IPv6\n)\nENGINE = ReplicatedMergeTree(\'/p\', \'{replica}\')\nORDER BY id`;
const QUERY = `SELECT a.tier, sum(p.amount)
FROM secret.accounts AS a JOIN secret.payments AS p ON p.account_id = a.id
WHERE a.tier != 'free' GROUP BY a.tier ORDER BY a.tier`;

const field = (page, name) => page.getByRole('textbox', { name });

async function paste(page, playground) {
  await playground.press('My tables');
  await field(page, '1. Your tables').fill(DDL);
  await field(page, '2. Your query').fill(QUERY);
}

test('from pasted DDL and a query to an applied fix, with no SQL typed and none of it sent', async ({ page, playground }) => {
  const requests = [];
  page.on('request', (request) => requests.push(request.url() + (request.postData() ?? '')));
  await playground.press('24.8');
  await paste(page, playground);
  await field(page, 'payments: Rows').fill('2 billion');
  await field(page, 'accounts: Rows').fill('20m');
  await playground.press('Make the data and run');
  const finding = page.locator('article.finding[data-rule=big-right-side]');
  await expect(finding).toBeVisible({ timeout: 30000 });
  await expect(playground.field('Rows in the largest table').first()).toHaveValue('2,000,000,000');
  const before = await playground.watched();

  await finding.getByRole('button', { name: 'Apply' }).click();
  await expect(playground.query).toContainText(/FROM secret.payments.*JOIN secret.accounts/s);
  await playground.settle();
  const after = await playground.watched();
  expect(after.result.rows).toEqual(before.result.rows);
  expect(after.result.rows.length).toBeGreaterThan(10);
  expect(after.stats.joins[0].join_bytes).toBeLessThan(before.stats.joins[0].join_bytes / 5);
  expect(requests.join()).not.toMatch(/secret|payments|#v1/);
});

test('the form follows its answers, names mistakes, and takes measured figures', async ({ page, playground }) => {
  await paste(page, playground);
  await expect(page.locator('.proposal .notice')).toContainText('origin (IPv6)');
  await field(page, 'Children per parent').fill('30');
  await expect(field(page, 'payments: Rows')).toHaveValue('30,000,000');
  await field(page, 'Skew %').fill('lots');
  await expect(page.getByRole('alert')).toContainText('Write a percentage');
  await expect(playground.button('Make the data and run')).toBeDisabled();

  await page.getByText('Measure instead of guessing').click();
  await expect(field(page, 'SQL that measures the figures')).toHaveValue(/count\(\) AS `payments: rows`/);
  await field(page, 'Measured figures').fill('{"payments: rows":"20000000"}\n{"payments.account_id: skew %":12.5}');
  await expect(field(page, 'Skew %')).toHaveValue('12.5');
  await playground.press('Make the data and run');
  await expect(playground.field('Skew of payments.account_id (per 1,000)')).toHaveValue('125');
  await expect(playground.field('Rows in the largest table').first()).toHaveValue('20,000,000');
});

test('a script too large for the tab is refused, and one click scales it down', async ({ page, playground }) => {
  await playground.set('Parents', '5000000000');
  await expect(page.locator('.overlay [role=alert]')).toContainText('This script was not run');
  await playground.press('Scale it down');
  await expect(playground.field('Parents')).not.toHaveValue('5,000,000,000');
  await expect(playground.sentence).toBeVisible();
  expect((await playground.watched()).problem).toBeNull();
});

test('a figure offers the same, and touches no storage', async ({ page, playground }) => {
  await page.evaluate(() => {
    const sql = `CREATE TABLE t ENGINE = Memory AS SELECT number AS n, repeat('x', 900) AS s FROM numbers(4000000000);
      SELECT count() FROM t JOIN numbers(10) AS few ON few.number = t.n`;
    const figure = document.createElement('join-scope');
    figure.append(Object.assign(document.createElement('pre'), { textContent: sql }));
    document.body.prepend(figure);
  });
  await playground.button('Scale it down').click();
  await expect(page.locator('join-scope')).toHaveAttribute('state', 'ready');
  await expect(page.locator('join-scope .sentence')).toBeVisible();
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});
