import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import AxeBuilder from '@axe-core/playwright';
import { expect, frameOf, test } from './host.js';

const HOSTILE = '</pre></join-scope></script><img src=x onerror="window.owned=1">&amp; {{ x }} ]]>';
const HOSTILE_SCRIPT = `SET param_n = 2; -- slider: ${HOSTILE}, 1..9

CREATE TABLE \`<b>t\` (\`<i>k\` String) ENGINE = Memory;
INSERT INTO \`<b>t\` VALUES ('${HOSTILE}'), ('\\x01');
-- name: "><svg/onload=window.owned=1>
SELECT * FROM \`<b>t\` AS a JOIN \`<b>t\` AS b USING \`<i>k\``;

test.use({ permissions: ['clipboard-read', 'clipboard-write'], contextOptions: { reducedMotion: 'reduce' } });

const text = (page, name) => page.getByRole('textbox', { name, exact: true }).inputValue();

async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: button }).click()]);
  const path = test.info().outputPath(file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

async function openFromDisk(browser, path) {
  const page = await (await browser.newContext({ offline: true })).newPage();
  page.on('request', (request) => expect(request.url()).toMatch(/^(file|blob|data):/));
  await page.goto(pathToFileURL(path).href);
  await expect(page.locator('join-scope')).toHaveAttribute('state', 'ready');
  return page;
}

/** Every way out of the dialog, opened where it would be, and handed to `check`. */
async function everyWayOut({ page, browser, host }, check) {
  await page.getByRole('button', { name: 'Embed' }).click();
  const [link, element, iframe] = [await text(page, 'Link'), await text(page, 'Element'), await text(page, 'Iframe')];
  const exported = await openFromDisk(browser, await download(page, 'HTML file'));
  await check(exported);
  await exported.context().close();
  const other = await page.context().newPage();
  await other.goto(link);
  await check(other);
  host.files['/element'] = { type: 'text/html', body: `<!doctype html>${element}` };
  await other.goto(`${host.origin}/element`);
  await check(other);
  host.files['/wiki'] = { type: 'text/html', body: `<!doctype html>${iframe}`, headers: { 'content-security-policy': "script-src 'none'" } };
  await other.goto(`${host.origin}/wiki`);
  await check(other.frames()[1]);
  return element;
}

test('a link, a snippet, an iframe and an exported file all show the frame that was on screen', async ({ page, browser, host, playground }) => {
  await playground.press('24.8');
  await playground.set('Parents', 30);
  await playground.set('Memory limit', 900);
  await playground.choose('Example query', 'all children even orphans');
  await playground.goToEvent((event) => event.Row?.[1].Found);
  const frame = await frameOf(page);
  const element = await everyWayOut({ page, browser, host }, async (place) => expect(await frameOf(place)).toEqual(frame));
  expect(element).toContain('<join-scope scenario="families" query="all_children_even_orphans" params="parents=30"');
  expect(element).not.toContain('<pre');
  const { violations } = await new AxeBuilder({ page }).include('dialog').analyze();
  expect(violations.map(({ id }) => id)).toEqual([]);

  await page.keyboard.press('Escape');
  await playground.press('Share');
  await expect(playground.button('Copied')).toBeVisible();
  await expect(page).toHaveURL(await page.evaluate(() => navigator.clipboard.readText()));
});

test('a comparison travels with its options', async ({ page, browser, host, playground }) => {
  await playground.choose('Dataset', 'Parents and children, with tags');
  await playground.set('Parents', 300);
  for (const button of ['Compare', 'Versions', 'Estimated at scale']) await playground.press(button);
  await playground.enter('Rows in the largest table', '5m');
  await expect(page.locator('.compare-body')).toContainText('5,000,000 rows in the largest');
  const bars = await page.locator('.bars').textContent();
  await everyWayOut({ page, browser, host }, (place) => expect(place.locator('.bars')).toHaveText(bars));
});

test('hostile text stays text everywhere', async ({ page, browser, host, playground }) => {
  await playground.choose('Dataset', 'Your own script');
  await playground.write('Set-up script', HOSTILE_SCRIPT);
  await playground.press('Steps');
  await playground.goToEvent((event) => event.Row?.[1].Found);
  const frame = await frameOf(page);
  await everyWayOut({ page, browser, host }, async (place) => {
    expect(await frameOf(place)).toEqual(frame);
    await expect(place.locator('img, [onload], [onerror]')).toHaveCount(0);
    expect(await place.evaluate(() => window.owned)).toBeUndefined();
  });
  await page.keyboard.press('Escape');
  await playground.press('Result');
  await playground.press('Embed');
  const path = await download(page, 'SVG');
  const viewer = await page.context().newPage();
  await viewer.goto(pathToFileURL(path).href);
  await expect(viewer.locator('parsererror, img')).toHaveCount(0);
  await expect(viewer.locator('text', { hasText: '</pre></join-scope>' }).first()).toBeVisible();
});

test('a picture is plain shapes and text, of the frame on screen', async ({ page, playground }) => {
  await playground.goToEvent((event) => event.Row?.[1].Found);
  const { position } = await frameOf(page);
  await playground.press('Embed');
  const [svg, png] = [readFileSync(await download(page, 'SVG'), 'utf8'), readFileSync(await download(page, 'PNG'))];
  expect(new Set(svg.match(/(?<=<)\w+/g))).toEqual(new Set(['svg', 'g', 'rect', 'polygon', 'path', 'circle', 'text']));
  for (const words of ['A match', 'bucket 3', 'table cells', position, 'sizes scaled down']) expect(svg).toContain(words);
  expect(svg).not.toContain('>Play<');
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(svg.match(/width="(\d+)" height="(\d+)"/).slice(1).map((size) => 2 * size));
});

test('Back and Forward go through the changes, a slide is one change, and typed text is kept', async ({ page, site, playground }) => {
  const pressed = (name) => expect(playground.button(name)).toHaveAttribute('aria-pressed', 'true');
  const entries = (count) => expect.poll(() => page.evaluate(() => history.length)).toBe(count + 2);
  await expect(page).toHaveURL(`${site.url}playground.html`);
  await playground.press('hash');
  await entries(1);
  for (let moves = 0; moves < 3; moves++) {
    await page.getByRole('slider', { name: 'Children per parent' }).press('ArrowRight');
    await playground.settle();
  }
  await playground.press('Plan');
  await entries(3);
  await playground.query.click();
  await page.locator('.cm-focused .cm-content').fill('SELECT unfinished');
  await expect.poll(() => page.evaluate(() => history.state)).toContain('unfinished');

  await page.goBack();
  await pressed('Steps');
  await expect(playground.field('Children per parent')).toHaveValue('5');
  await page.goBack();
  await expect(playground.field('Children per parent')).toHaveValue('2');
  await page.goBack();
  await pressed('grace_hash');
  await page.evaluate(() => history.go(3));
  await pressed('Plan');
  await expect(playground.query).toHaveText('SELECT unfinished');
  await entries(3);
});

test('a damaged link says so', async ({ page, site }) => {
  await page.goto(`${site.url}playground.html#v1.eJyrVkosKSnKTCotSS1Ws`);
  await expect(page.getByRole('alert')).toContainText('cut short');
  await expect(page.locator('.sentence')).toBeVisible();
});

// Readers keep these, so each must open as it did, in every release. Add to them, and never rewrite one.
const STORED = JSON.parse(readFileSync('tests/browser/stored/frames.json', 'utf8'));

for (const { link, frame } of STORED.filter(({ link }) => link)) {
  test(`the stored link to ${frame.position} opens on its frame`, async ({ page, site }) => {
    for (const file of ['playground.html', 'embed.html']) {
      await page.goto(`${site.url}${file}#${link}`);
      expect(await frameOf(page)).toEqual(frame);
    }
  });
}

// An exported page carries its own engine. The stored ones have had theirs cut out, and are given this build's.
for (const { file, frame } of STORED.filter(({ file }) => file)) {
  test(`the stored ${file} opens on its frame`, async ({ page, browser, playground }) => {
    await playground.press('Embed');
    const files = readFileSync(await download(page, 'HTML file'), 'utf8').match(/<script.*<\/script>/s)[0];
    const path = test.info().outputPath(file);
    writeFileSync(path, readFileSync(`tests/browser/stored/${file}`, 'utf8').replace('</body>', () => `${files}</body>`));
    expect(await frameOf(await openFromDisk(browser, path))).toEqual(frame);
  });
}

test('the iframe page takes attributes from its query string, but none that could run a script', async ({ page, site }) => {
  await page.goto(`${site.url}embed.html?scenario=families&algorithm=hash&step=end&onclick=window.owned=1&src=other.sql`);
  await expect(page.locator('.sentence')).toContainText(/^Done/);
  expect(await page.locator('join-scope').evaluate((figure) => figure.getAttributeNames().sort())).toEqual(['algorithm', 'scenario', 'state', 'step', 'style']);
  expect((await page.locator('.frame').boundingBox()).height).toBe(900);
});
