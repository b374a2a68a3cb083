import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './playground.js';

test.use({ contextOptions: { reducedMotion: 'reduce' } });
test.beforeEach(({ playground }) => playground.choose('Dataset', 'Trips, for GROUP BY'));

const told = (event) => event.Groups?.event ?? {};
const peak = async (playground) => (await playground.watched()).stats.peak_bytes;
const chooseThreads = async (playground, threads) => {
  await playground.page.getByRole('group', { name: 'Threads' }).getByRole('button', { name: String(threads) }).click();
  await playground.settle();
};

/** For each of the boxes, the sorted keys of the groups that are drawn inside it. */
const groupsInside = (page, boxes) =>
  page.locator(boxes).evaluateAll((boxes) =>
    boxes.map((box) => {
      const { left, right, top, bottom } = box.getBoundingClientRect();
      const isInside = (at) => at.left >= left && at.right <= right && at.top >= top && at.bottom <= bottom;
      const groups = [...document.querySelectorAll('.row.right:not(.gone)')];
      return groups.filter((group) => isInside(group.getBoundingClientRect())).map((group) => group.textContent).sort();
    }),
  );

const STATIONS = ['Ash', 'Elm', 'Fir', 'Oak', 'Yew'];

test('each lane holds its own copy of the keys, and the merge leaves one', async ({ page, playground }) => {
  await playground.goToEvent((event) => event.PhaseBegan === 'MergeGroups');
  expect(await groupsInside(page, '.shape.lane')).toEqual([STATIONS, STATIONS]);
  await expect(page.locator('.term.times')).toContainText('10 groups');
  await page.keyboard.press('ArrowRight');
  expect(await groupsInside(page, '.shape.lane')).toEqual([STATIONS, []]);
  await playground.playToEnd();
  await expect(playground.sentence).toHaveText('Done: 48 trips rows became 5 groups, all in memory.');
  await expect(page.locator('.row.matched')).toHaveCount(5);
});

test('the threads replace the algorithms, and fewer hold less', async ({ page, playground }) => {
  await expect(page.getByRole('group', { name: 'Algorithm' })).toHaveCount(0);
  await expect(playground.button('Swap sides')).toBeHidden();
  await chooseThreads(playground, 4);
  await expect(page.locator('.shape.lane')).toHaveCount(4);
  await expect(page.locator('.settings')).toContainText('max_threads = 4');
  const withFour = await peak(playground);
  await chooseThreads(playground, 1);
  await expect(page.locator('.shape.lane')).toHaveCount(1);
  expect(await peak(playground)).toBeLessThan(withFour / 2);
});

test('more keys and kept values cost more than an average', async ({ playground }) => {
  const few = await peak(playground);
  for (const query of ['more keys', 'uniqExact keeps each value', 'groupArray keeps every row']) {
    await playground.choose('Example query', query);
    expect(await peak(playground)).toBeGreaterThan(few * 1.5);
  }
});

test('a table splits into parts, and the memory limit sends its groups to disk and back', async ({ page, playground }) => {
  await playground.choose('Example query', 'more keys');
  const { result } = await playground.watched();
  await playground.set('Memory limit', '1 KiB');
  await expect(page.locator('.settings')).toContainText('max_bytes_before_external_group_by = 1024');
  await playground.goToEvent((event) => told(event).TurnedTwoLevel);
  await expect(page.locator('.band')).toHaveText(['part 0', 'part 1', 'part 2', 'part 3']);
  const inParts = (await groupsInside(page, '.band')).flat().sort();
  await playground.goToEvent((event) => told(event).Written);
  expect(await groupsInside(page, '.bucket')).toEqual([inParts]);
  await page.keyboard.press('End');
  expect((await groupsInside(page, '.bucket')).flat()).toEqual([]);
  expect((await playground.watched()).result.rows.sort()).toEqual(result.rows.sort());
  await expect(page.locator('.stats div', { hasText: 'spilled' })).not.toContainText(/counted0 B$/);
});

test('grouping first shows how few rows reach the join, whose stage is one choice away', async ({ page, playground }) => {
  await playground.choose('Example query', 'group then join');
  await expect(page.locator('.heading.match')).toContainText('a join, which gets 5 rows in place of 48 rows');
  await playground.choose('Join to watch', 'summary ⋈ stations');
  await expect(page.getByRole('group', { name: 'Algorithm' })).toBeVisible();
});

test('at the blocks zoom each lane is a bar, and frozen tables set rows aside', async ({ page, playground }) => {
  await playground.choose('Example query', 'more keys');
  await playground.set('Trips', 600_000);
  expect((await playground.watched()).trace.zoom).toBe('Blocks');
  await playground.goToEvent((event) => event.PhaseBegan === 'MergeGroups');
  await expect(page.locator('.whole.frozen')).toHaveCount(2);
  await expect(page.locator('.layer.owner-aside').first()).toContainText('rows set aside');
  await playground.press('24.8');
  await playground.goToEvent((event) => event.PhaseBegan === 'MergeGroups');
  await expect(page.locator('.shape.parts')).toHaveCount(2);
  await playground.playToEnd();
});

for (const [colorScheme, width] of [['light', 1440], ['dark', 360]]) {
  test.describe(`${colorScheme}, ${width} px`, () => {
    test.use({ colorScheme, viewport: { width, height: 900 } });

    test('the stage passes axe, and no shape leaves it', async ({ page, playground }) => {
      const expectTidy = async () => {
        await playground.goToEvent((event) => event.PhaseBegan === 'MergeGroups');
        const strays = await page.locator('.canvas').evaluate((canvas) => {
          const { right, bottom } = canvas.getBoundingClientRect();
          const isOut = (at) => at.right > right + 1 || at.bottom > bottom + 1;
          return [...canvas.querySelectorAll('.shape')].filter((shape) => isOut(shape.getBoundingClientRect())).length;
        });
        expect(strays).toBe(0);
        expect((await new AxeBuilder({ page }).analyze()).violations.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
      };
      await playground.choose('Example query', 'uniqExact keeps each value');
      await expectTidy();
      await playground.set('Trips', 200_000);
      await expectTidy();
    });
  });
}
