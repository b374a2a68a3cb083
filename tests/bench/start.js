// From an empty cache to a first figure on the screen, beside DuckDB-Wasm's first result.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { chromium } from '@playwright/test';
import { figure, median, table } from './table.js';

/** Each file comes after one round trip, and all share the line. */
const LINES = {
  loopback: { megabits: Infinity, roundTripMs: 0 },
  '100 Mbit/s, 20 ms': { megabits: 100, roundTripMs: 20 },
  '20 Mbit/s, 40 ms': { megabits: 20, roundTripMs: 40 },
};
const CHUNK_BYTES = 32_768;
const TYPES = { '.js': 'text/javascript', '.wasm': 'application/wasm', '.css': 'text/css' };

/** Each page sets `ended` to a promise of the time since it was navigated to. */
const PAGES = {
  '/blank': '',
  '/joinscope': `<script type="module" src="/site/joinscope.js"></script>
    <join-scope scenario="families"></join-scope>
    <script>
      ended = new Promise((resolve, reject) => {
        const figure = document.querySelector('join-scope');
        figure.addEventListener('error', ({ detail }) => reject(new Error(detail.message)));
        // A task that a frame's callback queues runs after that frame is painted.
        const look = () => figure.shadowRoot?.querySelector('.canvas .shape') ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
        look();
      });
    </script>`,
  '/duckdb': `<script>
      ended = import('/bench/engines.js').then(({ run }) => run('duckdb', 'SELECT 1')).then(() => performance.now());
    </script>`,
};

/** Serves the pages, and the folders' files gzipped, at the pace of `line`. */
async function serve(folders, gzipped, { megabits, roundTripMs }) {
  let lineFreeAt = 0;
  const server = createServer(async ({ url }, response) => {
    if (url in PAGES) return response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html><link rel="icon" href="data:,">${PAGES[url]}`);
    const [, folder, ...path] = url.split('/');
    const body = (gzipped[url] ??= gzipSync(readFileSync(join(folders[folder], ...path))));
    if (roundTripMs) await sleep(roundTripMs);
    response.writeHead(200, { 'content-type': TYPES[extname(url)] ?? 'text/plain', 'content-encoding': 'gzip' });
    // A timer that fires late must not slow the line, so a chunk's time counts from the previous one's.
    lineFreeAt = Math.max(lineFreeAt, performance.now());
    for (let sent = 0; sent < body.length; sent += CHUNK_BYTES) {
      const chunk = body.subarray(sent, sent + CHUNK_BYTES);
      lineFreeAt += (8 * chunk.length) / (1000 * megabits);
      if (lineFreeAt > performance.now()) await sleep(lineFreeAt - performance.now());
      response.write(chunk);
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return server;
}

/** A new context has no cached file and no cached code. */
async function timeOf(browser, url) {
  const context = await browser.newContext();
  const page = await context.newPage();
  // So that starting the tab's process is not counted.
  await page.goto(new URL('/blank', url).href);
  await page.goto(url);
  const ms = await page.evaluate('ended');
  await context.close();
  return ms;
}

export async function start({ wanted, runs, site, peers }) {
  const lines = Object.entries(LINES).filter(([name]) => wanted('start', name));
  if (lines.length === 0) return;
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  const row = table('start', "Joinscope's first frame, ms", "DuckDB-Wasm's first result, ms", 'Times sooner');
  const gzipped = {};
  for (const [name, line] of lines) {
    const server = await serve({ site, peers, bench: import.meta.dirname }, gzipped, line);
    const times = { joinscope: [], duckdb: [] };
    // The first run is not counted, as the server gzips the files during it.
    for (let run = 0; run <= runs; run++) {
      for (const [page, own] of Object.entries(times)) own.push(await timeOf(browser, `http://127.0.0.1:${server.address().port}/${page}`));
    }
    const [own, theirs] = Object.values(times).map((each) => median(each.slice(1)));
    row(name, ...[own, theirs, theirs / own].map(figure));
    server.closeAllConnections();
    server.close();
  }
  await browser.close();
}
