import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './host.js';
import { SITE } from './site.js';

const SPILLING = 'scenario="families" algorithm="grace_hash" memory="1280"';
const TINY = 'CREATE TABLE t (k UInt8) ENGINE = Memory; INSERT INTO t VALUES (1), (2);\nSELECT * FROM t AS a JOIN t AS b USING k';
const EVERY_CONTROL = 'transport chart code views sql algorithm memory params version stats link';

test('a figure starts where its attributes say, and follows them live', async ({ page, host }) => {
  await host.open(`<join-scope ${SPILLING} step="spill"></join-scope>`);
  await host.ready();
  const [sentence, position] = [page.locator('.sentence'), page.locator('.transport .note')];
  const [first] = await host.heard('step');
  await expect(sentence).toHaveText(first.sentence);
  await expect(position).toHaveText(`step ${first.step} of ${first.steps}`);
  expect(first.sentence).toMatch(/limit|bucket/);
  await expect(host.figure).toContainText('Scaled down');

  await host.set({ step: 'end' });
  await expect(sentence).toContainText(/^Done/);
  expect(await host.heard('finish')).toMatchObject([{ stats: { joins: [{ algorithm: 'grace_hash', buckets: 4 }] } }]);

  await host.set({ params: 'parents=5 orphans=0', algorithm: 'hash', memory: 'none', controls: 'param:fanout' });
  await expect(sentence).toContainText('10 output rows');
  await expect(page.getByRole('slider')).toHaveAttribute('aria-label', 'Children per parent');
  await expect(page.getByRole('button', { name: 'Play' })).toHaveCount(0);

  for (const [view, text] of [['plan', 'costliest'], ['reads', 'granule'], ['result', '10 rows'], ['compare', 'partial_merge'], ['playground', 'This run']]) {
    await host.set({ view });
    await host.ready();
    await expect(host.figure.locator('.mount')).toContainText(text);
  }
  expect(await page.evaluate(() => [location.href, history.length, localStorage.length, sessionStorage.length, document.cookie])).toEqual([`${host.origin}/post`, 2, 0, 0, '']);
});

test('each mistake is named in the figure, and mending it brings the figure back', async ({ page, host }) => {
  await host.open(`<join-scope><pre>${TINY}</pre></join-scope>`);
  await host.ready();
  for (const [name, value, message] of [
    ['algorithm', 'grace', 'grace_hash'],
    ['query', 'nope', 'no query named nope'],
    ['params', 'n=1', 'no parameter named n'],
    ['settings', 'max_thread=1', 'max_thread'],
    ['scenario', 'nope', 'nope.sql. The server answered 404'],
    ['link', 'v1.AAAA', 'damaged'],
    ['theme', 'drak', 'light, dark'],
    ['height', '50%', 'pixels'],
  ]) {
    await host.set({ [name]: value });
    await expect(host.figure).toHaveAttribute('state', 'error');
    await expect(host.figure.getByText(message).last()).toBeVisible();
    expect((await host.heard('error')).at(-1).message).toContain(message);
    await host.figure.evaluate((figure, name) => figure.removeAttribute(name), name);
    await host.ready();
  }
  await page.locator('join-scope > pre').evaluate((pre) => (pre.textContent = 'SELECT * FROM missing'));
  await expect(host.figure).toHaveAttribute('state', 'error');
  expect((await host.heard('error')).at(-1).error).toBe('UNKNOWN_TABLE');
});

test('SQL that the browser took for markup is refused, as what is left of it could give other rows', async ({ host }) => {
  for (const [inside, message] of [
    [`><pre>${TINY} WHERE a.k<b.k</pre></join-scope>`, '&lt;'],
    ['><pre>SELECT 1 AS b WHERE 0<b AND 2>b</pre></join-scope>', '&lt;'],
    ['scenario="families" /><p>The next paragraph</p>', 'closing'],
  ]) {
    await host.open(`<join-scope ${inside}`);
    await expect(host.figure).toHaveAttribute('state', 'error');
    expect((await host.heard('error'))[0].message).toContain(message);
  }
});

test('a figure fills a parent that shrinks to fit, and keeps its place when it is moved', async ({ page, host }) => {
  await host.open(`<div style="display: grid; place-items: center; width: 700px"><div><join-scope ${SPILLING} step="7"></join-scope></div></div>`);
  await host.ready();
  expect((await host.figure.boundingBox()).width).toBe(700);
  await page.getByRole('button', { name: 'Step forward' }).click();
  await host.figure.evaluate((figure) => document.body.append(figure));
  await page.getByRole('button', { name: 'Step forward' }).click();
  await expect(page.locator('.transport')).toContainText('step 9 of');
});

for (const file of ['joinscope-engine.wasm', 'joinscope-page.wasm', 'joinscope-page.js', 'joinscope-worker.js', 'joinscope.css']) {
  test(`a figure names ${file} when it cannot load, keeps its SQL in sight, and can try again`, async ({ page, host }) => {
    await page.route(`**/${file}`, (route) => route.abort(), { times: 1 });
    await host.open(`<join-scope><pre>${TINY}</pre></join-scope>`);
    await expect(host.figure).toHaveAttribute('state', 'error');
    await expect(page.getByRole('status')).toContainText(file);
    await expect(page.getByText('CREATE TABLE t')).toBeVisible();
    await page.getByRole('button', { name: 'Try again' }).click();
    await host.ready();
  });
}

test('aggressive styles stay outside, ours stay inside, and the theme and custom properties get through', async ({ page, host }) => {
  const body = `<p class="card note row">Prose</p><join-scope ${SPILLING} step="115" controls="${EVERY_CONTROL}"></join-scope>`;
  const looks = (locator) =>
    locator.evaluateAll((elements) =>
      elements.map((element) => {
        const style = getComputedStyle(element);
        return ['color', 'background-color', 'font', 'letter-spacing', 'text-transform', 'width', 'height', 'padding', 'border'].map((name) => style.getPropertyValue(name));
      }),
    );
  const [inside, prose] = [page.locator('.figure, .figure *'), page.locator('main > p')];
  const width = '<style>join-scope { width: 900px !important; box-sizing: content-box !important }</style>';
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await host.open(body, { head: width });
  const proseAlone = await looks(prose);
  await host.open(body, { head: width + host.script });
  await host.ready();
  await page.locator('.stats').evaluate((stats) => stats.remove());
  const plain = await looks(inside);
  expect(await looks(prose)).toEqual(proseAlone);

  await page.addStyleTag({
    content: `* { color: #a00 !important; font: italic 40px/3 serif !important; letter-spacing: 4px; text-transform: uppercase; text-align: right;
                  padding: 9px; border: 2px dotted; white-space: nowrap; direction: rtl; --text: lime; --edge: lime; --card: lime; --fill: lime }
              div, p, button, svg, pre, span { display: table; background: yellow }`,
  });
  expect(await looks(inside)).toEqual(plain);

  const frame = page.locator('.frame');
  await expect(frame).toHaveCSS('background-color', 'rgb(255, 255, 255)');
  await page.addStyleTag({ content: 'join-scope { color: #eee !important }' });
  await expect(frame).toHaveCSS('background-color', 'rgb(24, 29, 38)');
  await host.set({ theme: 'light' });
  await expect(frame).toHaveCSS('background-color', 'rgb(255, 255, 255)');
  await page.addStyleTag({ content: 'main { --joinscope-background: rgb(1, 2, 3); --joinscope-right: rgb(4, 5, 6) }' });
  await expect(frame).toHaveCSS('background-color', 'rgb(1, 2, 3)');
  await expect(page.locator('.row.right:not(.gone)').first()).toHaveCSS('border-color', 'rgb(4, 5, 6)');
});

test('the documented Content-Security-Policy is enough, and too strict a one is explained', async ({ page, site, host }) => {
  const documented = readFileSync('docs/hosting.md', 'utf8').match(/^.*script-src (https:\/\/[^ ]+) 'wasm-unsafe-eval'.*$/m);
  const policy = `default-src 'none'; ${documented[0].replace(/^Content-Security-Policy: /, '').replaceAll(documented[1], site.origin)}`;
  const body = `<join-scope ${SPILLING} step="115" controls="${EVERY_CONTROL}"></join-scope>`;
  await host.open(body, { headers: { 'content-security-policy': policy } });
  await host.ready();
  await page.getByRole('textbox', { name: 'Query' }).click();
  await expect(page.locator('.cm-editor')).toHaveCSS('display', 'flex');
  for (const [tab, drawn] of [['Plan', '.plan li'], ['Reads', '.strip span'], ['Compare', '.track i']]) {
    await page.getByRole('button', { name: tab, exact: true }).click();
    await expect(page.locator(drawn).first()).toBeVisible();
  }
  expect(await host.heard('violation')).toEqual([]);

  await host.open(body, { headers: { 'content-security-policy': policy.replace('worker-src blob:', "worker-src 'none'") } });
  await expect(page.getByRole('alert')).toContainText('worker-src');
  await expect(host.figure).toHaveAttribute('state', 'error');
});

test('twenty figures load only near the viewport, share their files and one worker but no tables, and shift nothing', async ({ page, host }) => {
  expect(gzipSync(readFileSync(`${SITE}/joinscope.js`)).length).toBeLessThanOrEqual(10_000);
  const [requests, workers] = [[], []];
  page.on('request', (request) => requests.push(request.url().split('/').at(-1)));
  page.on('worker', (worker) => workers.push(worker));
  const figures = Array.from({ length: 20 }, (_, index) => {
    const sql = `CREATE TABLE t ENGINE = Memory AS SELECT number AS k FROM numbers(${index + 2}); SELECT * FROM t AS a JOIN t AS b USING k`;
    return `<join-scope id="f${index}" view="${['steps', 'result', 'compare', 'plan'][index % 4]}"><pre>${sql}</pre></join-scope><p>Prose</p>`;
  });
  await host.open(`<p style="height: 3000px">Prose</p>${figures.join('')}`);
  await page.waitForLoadState('networkidle');
  expect(requests).toEqual(['post', 'joinscope.js']);

  const heights = () => page.locator('join-scope').evaluateAll((all) => all.map((figure) => figure.offsetHeight));
  const reserved = await heights();
  for (const figure of await page.locator('join-scope').all()) await host.ready(figure);
  expect(requests.filter((name) => name.endsWith('.wasm')).sort()).toEqual(['joinscope-engine.wasm', 'joinscope-page.wasm']);
  expect(workers).toHaveLength(1);
  expect(await heights()).toEqual(reserved);
  expect(await page.evaluate(() => window.shifted)).toBe(0);
  await expect(page.locator('#f1')).toContainText('3 rows');
  await expect(page.locator('#f17')).toContainText('19 rows');
});

test('a figure plays only while it is in sight, and takes keys only while it has the focus', async ({ page, host }) => {
  await host.open(`<join-scope id="top" ${SPILLING} speed="4"></join-scope><p style="height: 3000px"></p><join-scope id="end" ${SPILLING} speed="4"></join-scope>`);
  const steps = async (id) => (await host.heard('step')).filter((event) => event.id === id).length;
  await expect.poll(() => steps('top')).toBeGreaterThan(2);
  await host.ready(page.locator('#end'));
  const stoppedAt = await steps('top');
  await expect.poll(() => steps('end')).toBeGreaterThan(6);
  expect(await steps('top')).toBe(stoppedAt);

  await page.locator('#end').getByRole('button', { name: 'To the start' }).click();
  await page.keyboard.press('ArrowRight');
  await expect(page.locator('#end .transport')).toContainText('step 2 of');
  await page.locator('#end').evaluate((figure) => figure.shadowRoot.activeElement.blur());
  await page.keyboard.press('ArrowRight');
  await expect(page.locator('#end .transport')).toContainText('step 2 of');
});

test('adding and removing a figure 200 times grows no memory, and the last one ends the worker', async ({ page, host }) => {
  const keepMemory = () => {
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (...parts) => {
      const instance = await instantiate(...parts);
      globalThis.wasmMemory = instance.exports.memory;
      return instance;
    };
  };
  await page.addInitScript(keepMemory);
  await page.route('**/joinscope-worker.js', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${keepMemory})();${await response.text()}` });
  });
  // This one keeps the worker alive, whose memory would otherwise start afresh.
  await host.open(`<join-scope view="result" height="100"><pre>${TINY}</pre></join-scope>`);
  await host.ready();
  const devTools = await page.context().newCDPSession(page);
  const cycle = async (times) => {
    for (let done = 0; done < times; done += 10) {
      await page.evaluate(async () => {
        for (let index = 0; index < 10; index++) {
          const figure = document.createElement('join-scope');
          Object.entries({ scenario: 'families', params: index % 2 ? 'parents=5000' : '', step: 40 }).forEach((pair) => figure.setAttribute(...pair));
          document.body.append(figure);
          await new Promise((resolve) => figure.addEventListener('ready', resolve));
          await new Promise(requestAnimationFrame);
          figure.remove();
        }
        window.heard.length = 0;
      });
      await devTools.send('HeapProfiler.collectGarbage');
    }
    await devTools.send('HeapProfiler.collectGarbage');
    const wasmBytes = (place) => place.evaluate(() => globalThis.wasmMemory.buffer.byteLength);
    const [{ nodes, jsEventListeners }, { usedSize }] = [await devTools.send('Memory.getDOMCounters'), await devTools.send('Runtime.getHeapUsage')];
    return { nodes, listeners: jsEventListeners, heap: usedSize, page: await wasmBytes(page), engine: await wasmBytes(page.workers()[0]) };
  };
  const [warm, after] = [await cycle(20), await cycle(200)];
  // An allocator's free space wanders a little. One leaked figure a cycle would add far more than this.
  for (const [name, room] of Object.entries({ nodes: 0, listeners: 0, heap: 600_000, page: 600_000, engine: 600_000 })) {
    expect.soft(after[name], name).toBeLessThanOrEqual(warm[name] + room);
  }
  await host.figure.evaluate((figure) => figure.remove());
  await expect.poll(() => page.workers().length).toBe(0);
});

for (const [colorScheme, width] of [['light', 760], ['dark', 360]]) {
  test(`figures pass axe and fit a ${colorScheme} page ${width} px wide`, async ({ page, host }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.setViewportSize({ width, height: 900 });
    const views = ['steps', 'plan', 'reads', 'compare', 'result'].map((view) => `<join-scope ${SPILLING} view="${view}" step="115" controls="${EVERY_CONTROL} size"></join-scope>`);
    await host.open(`<h1>A post</h1>${views.join('')}`, { head: `<meta name="color-scheme" content="light dark">${host.script}` });
    for (const figure of await page.locator('join-scope').all()) await host.ready(figure);
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)])).toEqual([]);
    expect(await page.locator('html, .frame').evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length)).toBe(0);
  });
}

test.describe('without JavaScript', () => {
  test.use({ javaScriptEnabled: false });

  test('inline SQL is there to read', async ({ page, host }) => {
    await host.open(`<join-scope><pre>${TINY}</pre></join-scope>`);
    await expect(page.getByText('USING k')).toBeVisible();
  });
});
