// Figures in real builds of documentation generators, published under a sub-path.
import { readFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { buildHost, faultsOf } from './hosts.js';
import { serveFolders } from './site.js';

const HOSTS = {
  mdbook: {
    path: 'guide/figures.html',
    navigatesInPage: false,
    async switchTo(page, theme) {
      await page.getByRole('button', { name: 'Change theme' }).click();
      await page.getByRole('menuitem', { name: theme === 'dark' ? 'Navy' : 'Light' }).click();
      await page.keyboard.press('Escape');
    },
  },
  mkdocs: {
    path: 'guide/figures/',
    navigatesInPage: true,
    switchTo: (page, theme) => page.getByTitle(`Switch to ${theme} mode`).click(),
  },
  docusaurus: {
    path: 'guide/figures/',
    navigatesInPage: true,
    switchTo: (page) => page.getByRole('button', { name: /^Switch between dark and light mode/ }).click(),
  },
};

/** Scrolls to each figure in turn, as a reader would, and returns them once they run. */
async function readyFigures(page) {
  await expect(page.locator('join-scope')).toHaveCount(2);
  const figures = await page.locator('join-scope').all();
  for (const figure of figures) {
    await figure.scrollIntoViewIfNeeded();
    await expect(figure).toHaveAttribute('state', 'ready');
  }
  return figures;
}

async function expectArrowsToStep(figure) {
  const chart = figure.getByRole('slider', { name: 'Step' });
  const step = Number(await chart.getAttribute('aria-valuenow'));
  await chart.press('ArrowRight');
  await expect(chart).toHaveAttribute('aria-valuenow', String(step + 1));
  await chart.press('ArrowLeft');
  await expect(chart).toHaveAttribute('aria-valuenow', String(step));
}

/** Judged by its pixels, since that is all a reader has. */
async function themeOf(figure) {
  const brightness = await figure.evaluate(async (_, png) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(png)]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
    canvas.drawImage(image, 0, 0);
    const greens = canvas.getImageData(0, 0, image.width, image.height).data.filter((_, index) => index % 4 === 1);
    return greens.reduce((sum, green) => sum + green, 0) / greens.length / 255;
  }, [...(await figure.screenshot())]);
  if (brightness > 0.75) return 'light';
  return brightness < 0.3 ? 'dark' : 'mixed';
}

/** Keeps every height at which each figure was painted. */
function recordHeights() {
  window.heights = [];
  (function record() {
    document.querySelectorAll('join-scope').forEach((figure, index) => {
      const seen = (window.heights[index] ??= []);
      if (!seen.includes(figure.offsetHeight)) seen.push(figure.offsetHeight);
    });
    requestAnimationFrame(record);
  })();
}

for (const [name, host] of Object.entries(HOSTS)) {
  test.describe(name, () => {
    let site, faults;
    test.beforeAll(async () => {
      site = await serveFolders({ '/handbook/': buildHost(name) });
    });
    test.afterAll(() => site?.close());
    test.beforeEach(({ page }) => void (faults = faultsOf(page, site.origin)));
    test.afterEach(() => expect(faults).toEqual([]));

    test('the SQL of a fenced block runs as it was written', async ({ page }) => {
      await page.goto(site.url + host.path);
      const [, inline] = await readyFigures(page);
      await inline.evaluate((figure) => figure.setAttribute('view', 'result'));
      const rows = inline.getByRole('table').first().getByRole('row').filter({ has: page.getByRole('cell') });
      await expect(rows).toHaveText([/^0\s*7\s*0$/, /^1\s*107\s*1$/, /^2\s*207\s*2$/]);
    });

    test('figures keep their first height, though the script arrives late', async ({ page }) => {
      await page.route('**/joinscope.js', (route) => setTimeout(() => route.continue(), 500));
      await page.addInitScript(recordHeights);
      await page.goto(site.url + host.path);
      await readyFigures(page);
      expect(await page.evaluate(() => window.heights)).toEqual([[expect.any(Number)], [expect.any(Number)]]);
    });

    test("figures follow the site's theme switch, and keep their place", async ({ page }) => {
      await page.goto(site.url + host.path);
      const figures = await readyFigures(page);
      const chart = figures[1].getByRole('slider', { name: 'Step' });
      await chart.press('ArrowRight');
      await expect(chart).toHaveAttribute('aria-valuenow', '4');
      for (const theme of ['dark', 'light']) {
        await page.evaluate(() => scrollTo(0, 0));
        await host.switchTo(page, theme);
        for (const figure of figures) await expect.poll(() => themeOf(figure)).toBe(theme);
      }
      await expect(chart).toHaveAttribute('aria-valuenow', '4');
    });

    test('figures start dark for a reader who chose that on another page', async ({ page }) => {
      await page.goto(site.url);
      await host.switchTo(page, 'dark');
      await page.goto(site.url + host.path);
      for (const figure of await readyFigures(page)) await expect.poll(() => themeOf(figure)).toBe('dark');
    });

    test('arrow keys step through a figure, and do not turn the page', async ({ page }) => {
      await page.goto(site.url + host.path);
      const figures = await readyFigures(page);
      await page.evaluate(() => {
        window.departures = [];
        window.navigation.addEventListener('navigate', (event) => {
          // MkDocs notes the scroll position by replacing the page's own entry.
          if (event.destination.url === location.href) return;
          window.departures.push(event.destination.url);
          event.preventDefault();
        });
      });
      for (const figure of figures) await expectArrowsToStep(figure);
      expect(await page.evaluate(() => window.departures)).toEqual([]);
    });

    test('figures work after going away and coming back', async ({ page }) => {
      const follow = (name) => page.getByRole('link', { name }).click();
      // MkDocs navigates in the page only to addresses in its sitemap, which was written before the port was known.
      await page.route('**/sitemap.xml', async (route) => {
        const sitemap = await (await route.fetch()).text();
        await route.fulfill({ contentType: 'text/xml', body: sitemap.replaceAll('http://127.0.0.1', site.origin) });
      });
      await page.goto(site.url, { waitUntil: 'networkidle' });
      await page.evaluate(() => (window.firstDocument = true));

      for (const arrive of [() => follow('To the figures'), () => page.goBack(), () => follow('To the figures')]) {
        await arrive();
        for (const figure of await readyFigures(page)) await expectArrowsToStep(figure);
        await follow('Away from the figures');
        await expect(page.getByRole('link', { name: 'To the figures' })).toBeVisible();
      }
      expect(await page.evaluate(() => 'firstDocument' in window)).toBe(host.navigatesInPage);
    });

    test.describe('without JavaScript', () => {
      test.use({ javaScriptEnabled: false });
      test('inline SQL can be read', async ({ page }) => {
        await page.goto(site.url + host.path);
        await expect(page.locator('join-scope pre')).toBeVisible();
        await expect(page.locator('join-scope pre')).toContainText('WHERE total < 300');
      });
    });
  });
}

test('the recipes in the manual are quoted from the sites that are tested', () => {
  const manual = readFileSync('docs/embedding.md', 'utf8');
  const quotes = [...manual.matchAll(/^<!-- (tests\/hosts\/\S+) -->\n(`{3,})\w*\n(.*?)^\2$/gms)];
  for (const [, path, , text] of quotes) expect(readFileSync(path, 'utf8'), path).toContain(text);
  const quoted = new Set(quotes.map(([, path]) => path.split('/')[2]));
  expect(quoted).toEqual(new Set([...Object.keys(HOSTS), 'vite']));
});
