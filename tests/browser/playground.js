// The playground as a reader works it, for every browser test.
import { test as base, expect } from '@playwright/test';
import { serveSite } from './site.js';

export { expect };

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  site: async ({}, use) => {
    const site = await serveSite();
    await use(site);
    site.close();
  },

  // Whatever else a test checks, the page may not throw or ask for anything outside its own folder.
  playground: async ({ page, site }, use) => {
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('request', (request) => request.url().startsWith(site.url) || /^(blob|data):/.test(request.url()) || faults.push(request.url()));
    await page.addInitScript(overhearWorker);
    await page.goto(`${site.url}playground.html`);
    const playground = new Playground(page);
    await expect(playground.sentence).toBeVisible();
    await use(playground);
    expect(faults).toEqual([]);
  },
});

/** Keeps the engine's last answer, so that a test can compare the screen with what the engine said. */
function overhearWorker() {
  window.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener('message', ({ data }) => (window.watched = JSON.parse(data).body.Watched ?? window.watched));
    }
  };
}

class Playground {
  constructor(page) {
    this.page = page;
    this.sentence = page.locator('.sentence');
    this.chart = page.getByRole('slider', { name: 'Step' });
    this.query = page.getByRole('textbox', { name: 'Query', exact: true });
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true });
  }

  async settle() {
    await expect(this.page.locator('main')).toHaveAttribute('data-state', 'ready');
  }

  async press(name) {
    await this.button(name).click();
    await this.settle();
  }

  async choose(menu, label) {
    await this.page.getByRole('combobox', { name: menu }).selectOption({ label });
    await this.settle();
  }

  field(slider) {
    return this.page.getByRole('textbox', { name: `${slider}, exact` });
  }

  /** Types a slider's value, without waiting for the run. */
  async enter(slider, value) {
    await this.field(slider).fill(String(value));
    await this.field(slider).blur();
  }

  async set(slider, value) {
    await this.enter(slider, value);
    await this.settle();
  }

  async write(editor, text) {
    await this.page.getByRole('textbox', { name: editor, exact: true }).click();
    await this.page.locator('.cm-focused .cm-content').fill(text);
    await this.page.keyboard.press('Control+Enter');
    await this.settle();
  }

  watched() {
    return this.page.evaluate(() => window.watched);
  }

  /** Counted from 0, as in a trace. */
  async step() {
    return Number(await this.chart.getAttribute('aria-valuenow')) - 1;
  }

  /** Clicks the chart, and makes up the difference with the arrow keys. */
  async goTo(step) {
    const steps = Number(await this.chart.getAttribute('aria-valuemax'));
    const { width } = await this.chart.boundingBox();
    await this.chart.click({ position: { x: Math.min(width - 1, (width * (step + 0.5)) / steps), y: 40 } });
    for (let at = await this.step(); at !== step; at = await this.step()) {
      await this.page.keyboard.press(at < step ? 'ArrowRight' : 'ArrowLeft');
    }
  }

  /** Goes to the first step whose event passes `wanted`, and returns the step. */
  async goToEvent(wanted) {
    const { steps } = (await this.watched()).trace;
    const index = steps.findIndex(({ event }) => wanted(event));
    expect(index).toBeGreaterThanOrEqual(0);
    await this.goTo(index);
    return steps[index];
  }

  /** Plays from the start at top speed, and waits for the last sentence. */
  async playToEnd() {
    await this.page.getByRole('combobox', { name: 'Speed' }).selectOption('128×');
    await this.press('To the start');
    await this.press('Play');
    await expect(this.sentence).toContainText(/^Done/);
  }

  /** For each of the boxes, the keys of the rows that are drawn inside it, in reading order. */
  keysInside(boxes, rows = '.row') {
    return this.page.locator(boxes).evaluateAll((boxes, selector) => {
      const rows = [...document.querySelectorAll(`${selector}:not(.gone)`)].map((row) => [row.getBoundingClientRect(), row]);
      rows.sort(([a], [b]) => Math.round(a.top - b.top) || a.left - b.left);
      return boxes.map((box) => {
        const { left, right, top, bottom } = box.getBoundingClientRect();
        const inside = rows.filter(([at]) => at.left >= left && at.right <= right && at.top >= top && at.bottom <= bottom);
        return inside.map(([, row]) => Number(row.textContent));
      });
    }, rows);
  }

  /** For each bucket, the sorted keys of one side's rows that are drawn inside it. */
  async bucketsOnScreen(side) {
    return (await this.keysInside('.bucket', `.row.${side}`)).map((keys) => keys.sort((a, b) => a - b));
  }
}
