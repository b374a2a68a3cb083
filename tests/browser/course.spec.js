// Works through every lesson there is. `joinscope check` covers each one's other version.
import { readdirSync } from 'node:fs';
import { expect, test } from './lesson.js';

const lessons = readdirSync('static/lessons').filter((file) => file.endsWith('.md')).sort();
const names = lessons.map((file) => file.replace(/^\d\w*-|\.md$/g, ''));

test.use({ contextOptions: { reducedMotion: 'reduce' } });

for (const [place, name] of names.entries()) {
  test(`a reader completes ${name}`, async ({ page, course }) => {
    await course.open(name);
    await expect(page.locator('.conclusion')).not.toHaveCount(0);

    for (const prediction of await page.locator('.predict').all()) {
      await expect(prediction.locator(':is(.why, .flow > *):visible')).toHaveCount(0);
      const guess = await course.guess(prediction, false);
      await expect(guess.locator('.why')).toHaveText(/^Not so\.\s+\S/, { useInnerText: true });
      await expect(prediction.locator('.option.true .why')).toBeVisible();
    }

    for (const challenge of await page.locator('.challenge').all()) {
      await expect(await course.answer(challenge)).toContainText('Not yet.');
      const { sql, isWhole } = await course.constantAnswer(challenge);
      // It must not fail merely for being a wrong constant.
      await expect(await course.answer(challenge, sql)).toContainText(isWhole ? /Not yet.*(second dataset|rows are right)/ : 'Not yet.');
      await expect(challenge).not.toHaveClass(/done/);
      await expect(await course.answer(challenge, await course.askForHelp(challenge))).toContainText('Solved.');
    }

    for (const figure of await page.locator('join-scope').all()) {
      await figure.scrollIntoViewIfNeeded();
      await expect(figure).toHaveAttribute('state', (await figure.getAttribute('data-fails')) ? /ready|error/ : 'ready');
      await expect(figure.getByRole('link', { name: 'Open in playground' })).toHaveAttribute('href', /playground\.html#./);
    }

    await expect(course.tally).toHaveText('You have finished this lesson.');
    const neighbours = await page.locator('.neighbours [rel]').evaluateAll((links) => links.map((link) => link.getAttribute('href')));
    expect(neighbours).toEqual([names[place - 1], names[place + 1]].filter(Boolean).map((other) => `${other}.html`));
    await course.open('index');
    await expect(page.locator('li.done')).toHaveAttribute('data-lesson', name);
  });
}
