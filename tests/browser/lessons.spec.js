// What all lessons have in common, and the front page.
import { readFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './lesson.js';

const KEY = 'joinscope.progress';
const LESSON = 'right-table';

test.use({ contextOptions: { reducedMotion: 'reduce' } });

test('the front page plays a join, and leads to the course, the playground and embedding', async ({ page, course }) => {
  await page.goto(course.url);
  const step = page.locator('join-scope').getByRole('slider', { name: 'Step' });
  await expect.poll(async () => Number(await step.getAttribute('aria-valuenow'))).toBeGreaterThan(2);
  await expect(page.getByRole('link', { name: 'Open the playground', exact: true })).toHaveAttribute('href', 'playground.html');
  await page.getByRole('link', { name: 'Embed', exact: true }).click();
  await expect(page.getByText('<join-scope')).toBeInViewport();
  await page.getByRole('link', { name: 'Take the course', exact: true }).click();
  await page.getByRole('link', { name: 'Start the course' }).click();
  await expect(page.getByText(/^Lesson 1 of/)).toBeVisible();
});

test('a flip changes the figures, the numbers and the right answer, and keeps the place and the choice', async ({ page, course }) => {
  const seen = async (version) => {
    await page.locator('join-scope').first().scrollIntoViewIfNeeded();
    await expect(page.locator('join-scope').first().locator('footer')).toContainText(version);
    return [await page.locator('.counted').allTextContents(), await page.locator('.option.true label').textContent()];
  };
  await course.open(LESSON);
  const [numbers, answer] = await seen('24.8');
  await page.locator('.challenge').evaluate((challenge) => challenge.scrollIntoView());
  await page.getByRole('navigation', { name: 'ClickHouse version' }).getByRole('link', { name: '26.12' }).click();
  await expect(page).toHaveURL(/26\.12\.html#/);
  await expect(page.locator('.challenge')).toBeInViewport();
  const [otherNumbers, otherAnswer] = await seen('26.12');
  expect(otherNumbers).not.toEqual(numbers);
  expect(otherAnswer).not.toEqual(answer);
  await page.goto(`${course.url}lessons/${LESSON}.html`, { waitUntil: 'commit' });
  await expect(page).toHaveURL(/26\.12\.html$/);
});

test('a wrong answer shows its error or its rows, and opens in the playground', async ({ page, course }) => {
  await course.open(LESSON);
  const challenge = page.locator('.challenge');
  await expect(await course.answer(challenge, 'SELECT town FROM customers')).toContainText('UNKNOWN_IDENTIFIER');
  await expect(challenge.locator('.sql-error')).toHaveText('town');
  await course.answer(challenge, "SELECT '<img src=x>' AS `<b>`");
  await expect(challenge.getByRole('group', { name: 'Yours' }).locator('th, td')).toHaveText(['<b>', '<img src=x>']);
  await page.goto(await challenge.getByRole('link', { name: 'playground' }).evaluate((link) => link.href));
  await expect(page.getByRole('textbox', { name: 'Query', exact: true })).toContainText('<img src=x>');
});

test('an answer that would run for hours can be stopped', async ({ page, course }) => {
  await course.open(LESSON);
  const challenge = page.locator('.challenge');
  await course.type(challenge, 'SELECT count() FROM orders AS a, orders AS b WHERE a.id + b.id = a.amount');
  for (const name of ['Check my answer', 'Stop', 'Start over']) await challenge.getByRole('button', { name }).click();
  await expect(await course.answer(challenge)).toContainText('Peak memory');
});

test('progress survives a reload, and can be exported, reset and imported', async ({ page, course }) => {
  await course.open(LESSON);
  const [prediction, challenge] = [page.locator('.predict'), page.locator('.challenge')];
  const guess = await course.guess(prediction, false);
  await course.type(challenge, 'SELECT 42');
  await course.open(LESSON);
  await expect(guess.locator('input')).toBeChecked();
  await expect(guess.locator('.why')).toBeVisible();
  await expect(challenge.getByRole('textbox')).toHaveText('SELECT 42');

  await course.open('index');
  await expect(course.entry(LESSON)).toContainText('1 of 2 done');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: 'Export' }).click()]);
  const exported = readFileSync(await download.path());
  page.once('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Reset' }).click();
  await expect(course.entry(LESSON)).not.toContainText('done');

  for (const [buffer, message] of [[Buffer.from('[]'), 'nothing has changed'], [exported, 'was added']]) {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByRole('button', { name: 'Import' }).click()]);
    await chooser.setFiles({ name: 'progress.json', mimeType: 'application/json', buffer });
    await expect(page.getByRole('status')).toContainText(message);
  }
  await course.open('index');
  await expect(course.entry(LESSON)).toContainText('1 of 2 done');
});

// Readers keep it, so it must open in every release.
test('progress in format 1 opens', async ({ page, course }) => {
  const stored = '{"format":"joinscope-progress","version":1,"lessons":{"right-table":{"which-side":{"done":true,"answer":"2"}}}}';
  await course.open('index');
  await page.evaluate(([key, json]) => localStorage.setItem(key, json), [KEY, stored]);
  await course.open('index');
  await expect(course.entry(LESSON)).toContainText('1 of 2 done');
});

test('progress of a newer format is left alone', async ({ page, course }) => {
  const newer = '{"format":"joinscope-progress","version":2}';
  await course.open('index');
  await page.evaluate(([key, json]) => localStorage.setItem(key, json), [KEY, newer]);
  await course.open(LESSON);
  await course.guess(page.locator('.predict'), true);
  await expect(page.locator('.predict')).toHaveClass(/done/);
  await expect(course.tally).toContainText('newer Joinscope');
  expect(await page.evaluate((key) => localStorage.getItem(key), KEY)).toBe(newer);
});

test.describe('without JavaScript', () => {
  test.use({ javaScriptEnabled: false });

  test('a lesson has its numbers, its predictions, stills of its figures and its solutions', async ({ page, course }) => {
    await page.goto(`${course.url}lessons/${LESSON}.html`);
    await expect(page.locator('.counted').first()).toHaveText('20,000');
    await expect((await course.guess(page.locator('.predict'), false)).locator('.why')).toBeVisible();
    await expect(page.locator('.predict table')).toContainText('MiB', { useInnerText: true });
    expect(await course.askForHelp(page.locator('.challenge'))).toContain('FROM orders');
  });
});

for (const [colorScheme, width] of [['light', 1440], ['dark', 360]]) {
  test.describe(`${colorScheme}, ${width} px`, () => {
    test.use({ colorScheme, viewport: { width, height: 900 } });

    test('the front page, the index and a lesson pass axe and fit the width', async ({ page, course }) => {
      const expectAccessible = async () => {
        const { violations } = await new AxeBuilder({ page }).exclude('join-scope').analyze();
        expect(violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)])).toEqual([]);
        expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
      };
      await page.goto(course.url);
      await expectAccessible();
      await course.open('index');
      await expectAccessible();
      await course.open(LESSON);
      await course.guess(page.locator('.predict'), false);
      await course.answer(page.locator('.challenge'), 'SELECT 1');
      await course.askForHelp(page.locator('.challenge'));
      await expectAccessible();
    });
  });
}
