// Someone else's page, on another origin than the site, with figures in it.
import { createServer } from 'node:http';
import { test as base, expect } from './playground.js';

export { expect };

export const test = base.extend({
  host: async ({ page, site }, use) => {
    const host = new Host(page, site);
    const server = createServer((request, response) => {
      const { type, body, headers } = host.files[request.url] ?? { type: 'text/plain', body: '' };
      response.writeHead(200, { 'content-type': `${type}; charset=utf-8`, ...headers }).end(body);
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    host.origin = `http://127.0.0.1:${server.address().port}`;
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    await page.addInitScript(overhearHost);
    await use(host);
    server.closeAllConnections();
    server.close();
    expect(faults).toEqual([]);
  },
});

function overhearHost() {
  window.heard = [];
  for (const type of ['step', 'finish', 'error']) {
    document.addEventListener(type, ({ target, detail }) => window.heard.push({ type, id: target.id, ...detail }), true);
  }
  document.addEventListener('securitypolicyviolation', ({ violatedDirective }) => window.heard.push({ type: 'violation', violatedDirective }));
  window.shifted = 0;
  new PerformanceObserver((list) => list.getEntries().forEach(({ value }) => (window.shifted += value))).observe({ type: 'layout-shift', buffered: true });
}

class Host {
  files = {};

  constructor(page, site) {
    this.page = page;
    this.script = `<script type="module" blocking="render" src="${site.url}joinscope.js"></script>`;
    this.figure = page.locator('join-scope').first();
  }

  async open(body, { head = this.script, headers } = {}) {
    this.files['/post'] = { type: 'text/html', headers, body: `<!doctype html><html lang="en"><title>A post</title>${head}<body><main>${body}</main>` };
    await this.page.goto(`${this.origin}/post`);
  }

  async ready(figure = this.figure) {
    await figure.scrollIntoViewIfNeeded();
    await expect(figure).toHaveAttribute('state', 'ready');
  }

  async set(attributes) {
    await this.figure.evaluate((figure, attributes) => Object.entries(attributes).forEach((pair) => figure.setAttribute(...pair)), attributes);
  }

  heard(type) {
    return this.page.evaluate((type) => window.heard.filter((event) => event.type === type), type);
  }
}

/** What a stage says and holds, whatever its size: the step, the sentence, and each row with its classes. */
export async function frameOf(place) {
  await expect(place.locator('.canvas .shape').first()).toBeAttached();
  return {
    position: await place.locator('.transport .note').textContent(),
    sentence: await place.locator('.sentence').textContent(),
    memory: await place.locator('.legend').textContent(),
    searching: await place.locator('.row.searching:not(.gone)').allTextContents(),
  };
}
