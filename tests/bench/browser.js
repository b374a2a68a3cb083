// Chromium, with the site and the peers served to it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { buildSync } from 'esbuild';
import { serveFolders } from '../browser/site.js';

/** Put before the worker's script, to get at the memory that it keeps to itself. */
const KEEP_MEMORY = `{
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...all) => {
    const instance = await instantiate(...all);
    self.wasmMemory ??= instance.exports.memory;
    return instance;
  };
}`;
const REFUSE_OPFS = 'navigator.storage.getDirectory = () => Promise.reject(new Error("refused"));';

export async function startBrowser(site, peers) {
  // DuckDB's module imports Arrow by its package name, which a browser cannot resolve.
  const stdin = { contents: "export * from '@duckdb/duckdb-wasm'", resolveDir: peers };
  buildSync({ stdin, bundle: true, format: 'esm', outfile: join(peers, 'duckdb.js') });
  const server = await serveFolders({ '/site/': site, '/peers/': peers, '/bench/': import.meta.dirname });
  // Without a profile on disk, Chromium keeps OPFS in memory.
  const profile = mkdtempSync(join(tmpdir(), 'joinscope-bench-'));
  const browser = await chromium.launchPersistentContext(profile, { executablePath: process.env.CHROMIUM });

  return {
    version: browser.browser()?.version(),

    /** `call` runs a function of engines.js. `startWorker` gives a worker of Joinscope's alone. */
    async openPage() {
      const page = await browser.newPage();
      await page.goto(server.origin);
      const engines = await page.evaluateHandle(() => import('/bench/engines.js'));
      const startWorker = async ({ hasOpfs = true } = {}) => {
        await page.route('**/joinscope-worker.js', async (route) => {
          await route.fulfill({ contentType: 'text/javascript', body: KEEP_MEMORY + (hasOpfs ? '' : REFUSE_OPFS) + (await (await route.fetch()).text()) });
        });
        const [worker, ask] = await Promise.all([page.waitForEvent('worker'), engines.evaluateHandle((all) => all.startWorker())]);
        return {
          ask: (request) => ask.evaluate((send, body) => send(body), request),
          memoryBytes: () => worker.evaluate(() => self.wasmMemory.buffer.byteLength),
        };
      };
      return {
        page,
        call: (name, ...values) => engines.evaluate((all, call) => all[call.name](...call.values), { name, values }),
        startWorker,
        close: () => page.close(),
      };
    },

    async close() {
      await browser.close();
      server.close();
      rmSync(profile, { recursive: true });
    },
  };
}
