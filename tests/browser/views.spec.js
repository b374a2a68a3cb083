import { expect, test } from './playground.js';

test.use({ contextOptions: { reducedMotion: 'reduce' } });
test.beforeEach(({ playground }) => playground.choose('Dataset', 'Orders, for views and FINAL'));

test("an insert that fails in its view's join is shown and explained", async ({ playground }) => {
  await playground.playToEnd();
  expect((await playground.watched()).joins).toEqual([expect.stringMatching(/ in add_town$/)]);

  await playground.choose('Example query', 'insert that fails in the view');
  await playground.goToEvent((event) => event.Failed);
  await expect(playground.sentence).toContainText('fails with MEMORY_LIMIT_EXCEEDED');
  await expect(playground.sentence).toContainText('The view add_town');
  await expect(playground.sentence).toContainText('rebuilds its right side for every insert');
  await expect(playground.sentence).toContainText('orders keeps 4 new rows, and orders_by_town got 0');
  const hidden = await playground.sentence.evaluate((sentence) => sentence.scrollHeight - sentence.clientHeight);
  expect(hidden).toBeLessThanOrEqual(1);

  await playground.choose('Example query', 'insert with a dictionary');
  expect((await playground.watched()).problem).toBeNull();
  await playground.playToEnd();
});
