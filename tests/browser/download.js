// What a reader downloads to see a first figure. It holds only for a release, so it is a project of its own.
import { gzipSync } from 'node:zlib';
import { expect, test } from './host.js';

const MOST_BYTES = 1_900_000;

const FIGURES = {
  steps: '<join-scope scenario="families"></join-scope>',
  comparison: '<join-scope scenario="families" view="compare"></join-scope>',
  playground: '<join-scope scenario="families" view="playground"></join-scope>',
};

for (const [name, markup] of Object.entries(FIGURES)) {
  test(`a first figure downloads at most 1.9 MB gzipped: ${name}`, async ({ context, host, page }) => {
    const requests = [];
    // The context hears a worker's requests too.
    context.on('request', (request) => requests.push(request.url()));
    await host.open(markup);
    await host.ready();
    await page.waitForLoadState('networkidle');

    const files = [];
    for (const url of requests.filter((url) => url.startsWith('http') && !url.startsWith(`${host.origin}/`))) {
      files.push({ file: url.split('/').at(-1), bytes: gzipSync(await (await fetch(url)).arrayBuffer()).length });
    }
    const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
    console.table([...files, { file: 'all', bytes: total }]);
    expect(files.map(({ file }) => file)).toEqual(expect.arrayContaining(['joinscope-engine.wasm', 'joinscope-page.wasm']));
    expect(total).toBeLessThanOrEqual(MOST_BYTES);
  });
}
