// Work survives a reload, a link, a second tab and a browser that stores nothing.
import { readFileSync } from 'node:fs';
import { expect, test } from './playground.js';

const ddl = (page) => page.getByRole('textbox', { name: '1. Your tables' });
const editor = (page, name) => page.getByRole('textbox', { name, exact: true });
const settled = (page) => expect(page.locator('main')).toHaveAttribute('data-state', 'ready');

async function type(page, name, text) {
  await editor(page, name).click();
  await editor(page, name).and(page.locator('.cm-content')).fill(text);
}

async function visit(context, url) {
  const page = await context.newPage();
  await page.goto(url);
  await settled(page);
  return page;
}

test('text that was never run is there after a reload, and on the next visit', async ({ page, context, site, playground }) => {
  await playground.choose('Dataset', 'Your own script');
  await playground.write('Set-up script', 'CREATE TABLE mine (n UInt8) ENGINE = Memory; SELECT n FROM mine');
  await type(page, 'Set-up script', 'CREATE TABLE half_typed (');
  await type(page, 'Query', 'SELECT unfinished');
  await page.reload();
  await expect(editor(page, 'Query')).toContainText('SELECT unfinished');
  await expect(page.locator('.saved li')).toHaveCount(1);
  const later = await visit(context, `${site.url}playground.html`);
  await later.getByRole('button', { name: 'Set-up script' }).click();
  await expect(editor(later, 'Set-up script')).toContainText('half_typed');
  await expect(editor(later, 'Query')).toContainText('SELECT unfinished');
});

test('the form is there after a reload, and can be deleted', async ({ page, playground }) => {
  await playground.press('My tables');
  await playground.press('Fill in an example');
  await page.getByRole('textbox', { name: 'orders: Rows' }).fill('7 billion');
  await page.reload();
  await expect(page.getByRole('textbox', { name: 'orders: Rows' })).toHaveValue('7 billion');
  page.on('dialog', (dialog) => dialog.accept());
  await page.locator('.saved summary').click();
  await playground.press('Delete');
  await expect(ddl(page)).toHaveValue('');
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test('a form that is pasted over is kept', async ({ page, playground }) => {
  await playground.press('My tables');
  await playground.press('Fill in an example');
  await page.getByRole('textbox', { name: 'orders: Rows' }).fill('7 billion');
  await ddl(page).fill('CREATE TABLE other (n UInt8) ENGINE = Memory');
  await page.getByRole('textbox', { name: '2. Your query' }).fill('SELECT n FROM other');
  await expect(page.locator('.saved li')).toHaveCount(2);
  await playground.press('Go back to it');
  await expect(page.getByRole('textbox', { name: 'orders: Rows' })).toHaveValue('7 billion');
});

test('a link opens what it holds, and the saved work stays', async ({ page, context, playground }) => {
  await playground.write('Query', 'SELECT 1 AS from_the_link');
  await expect(page).toHaveURL(/#v1/);
  const link = page.url();
  await playground.write('Query', 'SELECT 2 AS my_own');
  await page.close();
  const linked = await visit(context, link);
  await expect(editor(linked, 'Query')).toContainText('from_the_link');
  await type(linked, 'Query', 'SELECT 3 AS changed_again');
  await linked.getByRole('button', { name: 'Go back to it' }).click();
  await expect(editor(linked, 'Query')).toContainText('my_own');
  await expect(linked.locator('.saved')).toContainText('changed_again');
});

test('two tabs each keep their own work, and list the other\'s', async ({ page, context, site, playground }) => {
  await playground.press('My tables');
  await ddl(page).fill('CREATE TABLE first_tab');
  const other = await visit(context, `${site.url}playground.html`);
  await expect(ddl(other)).toHaveValue('CREATE TABLE first_tab');
  await ddl(other).fill('CREATE TABLE second_tab');
  await expect(other.locator('.saved summary')).toContainText('1 version from earlier or from another tab');
  for (const [tab, own, others] of [[page, 'first_tab', 'second_tab'], [other, 'second_tab', 'first_tab']]) {
    await tab.reload();
    await expect(ddl(tab)).toHaveValue(`CREATE TABLE ${own}`);
    await expect(tab.locator('.saved')).toContainText(others);
  }
});

const refusals = {
  full: () => (Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }),
  'switched off': () => Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError'); } }),
};
for (const [name, refuse] of Object.entries(refusals)) {
  test(`storage that is ${name} is said to be, and the browser asks before dropping the work`, async ({ page, playground }) => {
    await page.addInitScript(refuse);
    await page.reload();
    await playground.write('Query', 'SELECT 1');
    await expect(page.getByRole('alert')).toContainText('Your work is not being saved');
    const asked = page.waitForEvent('dialog');
    await page.close({ runBeforeUnload: true });
    expect((await asked).type()).toBe('beforeunload');
    await (await asked).accept();
  });
}

test('records in another format are counted and left alone', async ({ page, playground }) => {
  await page.evaluate(() => localStorage.setItem('joinscope.work.1', '{"version":2}'));
  await page.reload();
  await playground.write('Query', 'SELECT 1');
  await expect(page.locator('.saved summary')).toContainText('1 record that this release cannot read');
  expect(await page.evaluate(() => localStorage.getItem('joinscope.work.1'))).toBe('{"version":2}');
});

// Readers keep these, so each must open in every release.
test('work that was saved in format 1 opens whole', async ({ page, context, site }) => {
  await page.goto(site.origin);
  await page.evaluate((records) => Object.assign(localStorage, JSON.parse(records)) && null, readFileSync('tests/browser/stored/v1-saved-work.json', 'utf8'));
  const later = await visit(context, `${site.url}playground.html`);
  await expect(later.getByRole('textbox', { name: 'orders: Rows' })).toHaveValue('7 billion');
  await later.getByRole('button', { name: 'Steps' }).click();
  await later.getByRole('combobox', { name: 'Dataset' }).selectOption({ label: 'Your own script' });
  await expect(editor(later, 'Set-up script')).toContainText('CREATE TABLE mine');
  await expect(editor(later, 'Query')).toContainText('SELECT n FROM mine');
});
