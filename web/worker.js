// Starts the engine in a Web Worker, from its first message: the compiled module, and where the extras are.
// @ts-expect-error The build writes this module, from crates/worker.
import start from 'joinscope-worker';
import { linkExtras } from './extras.js';

// A failure inside a promise does not reach the page's `Worker.onerror` by itself, and the page would wait for ever.
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  reportError(event.reason);
});

/** @param {MessageEvent<{module: WebAssembly.Module, extras: string | ArrayBuffer}>} event */
function begin({ data }) {
  linkExtras(data.extras);
  start({ module_or_path: data.module });
}

addEventListener('message', begin, { once: true });
