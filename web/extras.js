// A release keeps the advisor and other code that no figure starts with in a second file: see web/shrink.
// The engine has a placeholder for each of those functions, in its table. The first that is called loads them all.

/**
 * A call from wasm cannot wait for a promise, and a worker may block.
 * @param {string} url
 * @returns {ArrayBuffer}
 */
function download(url) {
  const request = new XMLHttpRequest();
  request.open('GET', url, false);
  request.responseType = 'arraybuffer';
  request.send();
  if (request.status !== 200) throw new Error(`Could not load ${url}. The server answered ${request.status}.`);
  return request.response;
}

/**
 * Gives the engine its placeholders when it starts. wasm-bindgen's glue has no other way to take an import.
 * @param {string | ArrayBuffer} extras The file's address, or its bytes.
 */
export function linkExtras(extras) {
  const { instantiate } = WebAssembly;
  /** @type {WebAssembly.Exports} */
  let primary;
  /** @type {WebAssembly.Table | undefined} */
  let table;

  function load() {
    const module = new WebAssembly.Module(typeof extras === 'string' ? download(extras) : extras);
    new WebAssembly.Instance(module, { primary });
    // The first table that it imports is the one that it fills.
    const [{ name }] = WebAssembly.Module.imports(module).filter(({ kind }) => kind === 'table');
    return /** @type {WebAssembly.Table} */ (primary[name]);
  }
  /** @type {(_: unknown, slot: string) => (...values: unknown[]) => unknown} */
  const get = (_, slot) => (...values) => (table ??= load()).get(Number(slot))(...values);

  Object.assign(WebAssembly, {
    /** @type {(module: WebAssembly.Module, imports: WebAssembly.Imports) => Promise<WebAssembly.Instance>} */
    async instantiate(module, imports) {
      const placeholder = /** @type {WebAssembly.ModuleImports} */ (new Proxy({}, { get }));
      const instance = await instantiate(module, { ...imports, placeholder });
      primary = instance.exports;
      return instance;
    },
  });
}
