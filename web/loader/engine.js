// Starts workers. They all run one compiled module.
import { compile, locate, once, read } from './files.js';

export const loadEngine = once(async () => {
  // A worker's script must be of the page's own origin, which a blob is.
  const [script, module] = await Promise.all([read('worker').then((response) => response.blob()), compile('engineWasm')]);
  return { url: URL.createObjectURL(script), module, extras: await locate('extras') };
});

/** @returns {Promise<Worker>} Once it listens. */
export async function startWorker() {
  const { url, module, extras } = await loadEngine();
  const worker = new Worker(url);
  worker.postMessage({ module, extras });
  return new Promise((resolve, reject) => {
    worker.onmessage = () => resolve(worker);
    worker.onerror = (event) => {
      event.preventDefault();
      worker.terminate();
      reject(new Error(`The engine could not start. ${event.message ?? 'A Content-Security-Policy needs worker-src blob:.'}`));
    };
  });
}
