// Starts the engine in a Web Worker, from the compiled module that is its first message.
// @ts-expect-error The build writes this module, from crates/worker.
import start from 'joinscope-worker';

// A failure inside a promise does not reach the page's `Worker.onerror` by itself, and the page would wait for ever.
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  reportError(event.reason);
});

addEventListener('message', ({ data }) => start({ module_or_path: data }), { once: true });
