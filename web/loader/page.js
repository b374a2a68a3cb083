// The wasm that draws. One instance serves every figure in a document.
import { loadEngine, startWorker } from './engine.js';
import { compile, importFile, once, packFiles, site } from './files.js';
import { reservedHeight } from './height.js';
import { save, savePng } from './save.js';

/** The exports of web/src. It is for Joinscope's own pages, and may change in any release. */
export const loadPage = once(async () => {
  // Whoever needs the engine awaits it, and hears of its failure.
  loadEngine().catch(() => {});
  const [page, module] = await Promise.all([importFile('page'), compile('pageWasm')]);
  await page.default({ module_or_path: module });
  page.connect({
    site,
    startWorker,
    packFiles,
    save,
    savePng,
    copy: async (/** @type {string} */ text) => navigator.clipboard.writeText(text),
    loadEditor: once(() => importFile('editor')),
    heightOf: (/** @type {string} */ json) => reservedHeight(JSON.parse(json))[0],
  });
  return page;
});
