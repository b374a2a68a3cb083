// Joinscope's other files: beside the loader on any origin, or packed into an exported page.

// Bundlers find and copy a file that is named in just this way.
const URLS = {
  loader: () => new URL('./joinscope.js', import.meta.url),
  styles: () => new URL('./joinscope.css', import.meta.url),
  page: () => new URL('./joinscope-page.js', import.meta.url),
  pageWasm: () => new URL('./joinscope-page.wasm', import.meta.url),
  worker: () => new URL('./joinscope-worker.js', import.meta.url),
  engineWasm: () => new URL('./joinscope-engine.wasm', import.meta.url),
  extras: () => new URL('./joinscope-extras.wasm', import.meta.url),
  editor: () => new URL('./joinscope-editor.js', import.meta.url),
};

/** @typedef {keyof typeof URLS} Name */

// Vite's development server moves this script, and points the loader's URL back at the package.
const home = /^https?:/.test(import.meta.url) ? URLS.loader().href : '';
/** The folder of the playground and the scenarios. An exported page or a bundled loader has none. */
export const site = home.match(/^(https?:.*\/)joinscope\.js([?#]|$)/)?.[1];

/**
 * Keeps what `load` gives, and forgets a failure, so that it can be tried again.
 * @template T
 * @param {() => Promise<T>} load
 */
export function once(load) {
  /** @type {Promise<T> | undefined} */
  let loading;
  return () =>
    (loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    }));
}

/**
 * @param {URL | string} url
 * @param {string} [reason]
 * @returns {never}
 */
function fail(url, reason = 'The network, a missing CORS header or a Content-Security-Policy stopped it.') {
  throw new Error(`Could not load ${url}. ${reason}`);
}

/** @param {URL} url */
export async function download(url) {
  const response = await fetch(url).catch(() => fail(url));
  return response.ok ? response : fail(url, `The server answered ${response.status}.`);
}

/** @param {Name} name */
const packed = (name) => document.querySelector(`script[data-joinscope-file=${name}]`)?.textContent;

/**
 * The type is ours to set, as hosts often get it wrong.
 * @param {Name} name
 */
export async function read(name, type = 'text/javascript') {
  const text = packed(name);
  const { body } = await (text ? fetch(`data:;base64,${text}`) : download(URLS[name]()));
  return new Response(text ? body?.pipeThrough(new DecompressionStream('gzip')) : body, { headers: { 'content-type': type } });
}

/** @param {Name} name */
export async function compile(name) {
  const response = await read(name, 'application/wasm');
  return WebAssembly.compileStreaming(response).catch((error) => fail(URLS[name](), error.message));
}

/**
 * For a worker that fetches the file if it needs it: the address, or the bytes that an exported page holds.
 * @param {Name} name
 */
export const locate = async (name) => (packed(name) ? (await read(name)).arrayBuffer() : URLS[name]().href);

let failedImports = 0;

/** @param {Name} name */
export async function importFile(name) {
  const url = packed(name) ? URL.createObjectURL(await (await read(name)).blob()) : URLS[name]();
  // A browser remembers that a module failed, but not under another fragment.
  const fresh = failedImports ? `${url}#${failedImports}` : `${url}`;
  return import(/* @vite-ignore */ /* webpackIgnore: true */ fresh).catch(() => {
    failedImports++;
    fail(url);
  });
}

/** Every file as markup, for a page that works with no network. */
export async function packFiles() {
  const tags = /** @type {Name[]} */ (Object.keys(URLS)).map(async (name) => {
    const deflated = (await read(name)).body?.pipeThrough(new CompressionStream('gzip'));
    return `<script type="application/gzip" data-joinscope-file="${name}">${await base64(new Response(deflated))}</script>\n`;
  });
  const loader = `<script type="module" src="data:text/javascript;base64,${await base64(await read('loader'))}"></script>\n`;
  return (await Promise.all(tags)).join('') + loader;
}

/** @param {Response} response */
async function base64(response) {
  const reader = new FileReader();
  reader.readAsDataURL(await response.blob());
  await new Promise((resolve) => (reader.onloadend = resolve));
  return String(reader.result).split(',')[1];
}
