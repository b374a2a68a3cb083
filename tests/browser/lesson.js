// A page of the course as a reader works it.
import { expect, test as base } from './playground.js';

export { expect };

export const test = base.extend({
  course: async ({ page, site }, use) => {
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('response', (response) => response.ok() || response.status() === 304 || faults.push(response.url()));
    await use(new Course(page, site.url));
    expect(faults).toEqual([]);
  },
});

/** More rows than anyone would paste. */
const MAX_CONSTANT_ROWS = 1000;

class Course {
  constructor(page, url) {
    this.page = page;
    this.url = url;
    this.tally = page.locator('main > .tally');
  }

  /** Waits for the wasm too. */
  async open(name) {
    await this.page.goto(`${this.url}lessons/${name}.html`);
    await expect(this.tally.or(this.page.locator('.keeping'))).not.toBeEmpty();
  }

  entry(name) {
    return this.page.locator(`li[data-lesson="${name}"]`);
  }

  /** Returns the option that was picked. */
  async guess(prediction, isRight) {
    const option = prediction.locator(`.option.${isRight}`).first();
    await option.locator('label').click();
    await prediction.locator('> details > summary').click();
    return option;
  }

  async type(challenge, sql) {
    await challenge.getByRole('textbox', { name: 'Your answer' }).click();
    await expect(challenge.locator('.cm-focused')).toBeVisible();
    // A long text is not all in the page, so only the editor itself can select it.
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.insertText(sql);
  }

  /** Checks `sql`, or else what is in the editor, and returns the verdict. */
  async answer(challenge, sql) {
    if (sql) await this.type(challenge, sql);
    await challenge.getByRole('button', { name: 'Check my answer' }).click();
    const verdict = challenge.locator('.verdict:not(.running)');
    await expect(verdict).toBeVisible();
    return verdict;
  }

  /** Opens the hints in turn, and returns the solution's SQL. */
  async askForHelp(challenge) {
    for (const help of await challenge.locator('> :is(.hint, .solution)').all()) {
      await expect(challenge.locator('.solution pre').first()).toBeHidden();
      await help.locator('> summary').click();
    }
    return challenge.locator('.solution pre').first().innerText();
  }

  /** A query that reads no table, and gives the solution's rows on the data that the reader sees. */
  async constantAnswer(challenge) {
    const [dataset] = JSON.parse(await challenge.getAttribute('data-challenge')).datasets;
    const output = await this.page.evaluate(
      async ([url, { setup, query, version, params }]) => {
        const database = await (await import(`${url}joinscope.js`)).open({ clickhouse: version });
        const reports = await database.run(`${setup};\n${query.replace(/;\s*$/, '')}\nFORMAT TSVWithNamesAndTypes`, { params });
        database.close();
        return reports.at(-1).output;
      },
      [this.url, dataset],
    );
    const [, types, ...rows] = output.split('\n').slice(0, -1).map((line) => line.split('\t'));
    const literal = (text) => (text === '\\N' ? 'NULL' : `'${text.replace(/\\.|'/g, (found) => (found === "'" ? "\\'" : found))}'`);
    const values = rows.slice(0, MAX_CONSTANT_ROWS).map((row) => `[${row.map(literal)}]`);
    const columns = types.map((type, place) => `CAST(r[${place + 1}], '${type}')`);
    return { sql: `SELECT ${columns} FROM (SELECT arrayJoin([${values.join(',\n')}]) AS r)`, isWhole: rows.length <= MAX_CONSTANT_ROWS };
  }
}
