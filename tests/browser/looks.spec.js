import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './playground.js';

// Rows jump instead of moving, so that nothing is measured halfway.
test.use({ contextOptions: { reducedMotion: 'reduce' } });

async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)])).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
}

for (const [colorScheme, width] of [['light', 1440], ['dark', 360]]) {
  test.describe(`${colorScheme}, ${width} px`, () => {
    test.use({ colorScheme, viewport: { width, height: 900 } });

    test('every view passes axe and fits the width', async ({ page, playground }) => {
      await playground.goToEvent((event) => event.Row?.[1].Found);
      await expectAccessible(page);
      for (const tab of ['Plan', 'Reads', 'Compare', 'Race', 'Sweep', 'Result', 'Set-up script', 'Steps']) {
        await playground.press(tab);
        await expectAccessible(page);
      }
      await playground.set('Parents', 300_000);
      await expectAccessible(page);
    });
  });
}

test('the sentence, the stage and the chart are in sight and hold still at every step', async ({ page, playground }) => {
  const boxes = () =>
    page.locator('.sentence, .canvas, .chart').evaluateAll((parts) =>
      parts.map((part) => ({ ...part.getBoundingClientRect().toJSON(), isCut: part.matches('p') && part.scrollHeight > part.clientHeight })),
    );
  await page.keyboard.press('Home');
  const first = await boxes();
  expect(first[1].bottom).toBeLessThan(first[2].top);
  expect(await page.locator('.viewer').evaluate((viewer) => viewer.getBoundingClientRect().bottom)).toBeLessThanOrEqual(900);
  for (let left = (await playground.watched()).trace.steps.length; left > 1; left--) {
    await page.keyboard.press('ArrowRight');
    expect(await boxes()).toEqual(first);
  }
});
