// Starts workers. They all run one compiled module.
import { compile, locate, once, read } from './files.js';

/** A figure that is removed or wrong before it asks for its worker leaves that worker to end after this long. */
const UNCLAIMED_MS = 5000;

// A worker's script must be of the page's own origin, which a blob is.
const loadScript = once(async () => URL.createObjectURL(await (await read('worker')).blob()));

export const loadEngine = once(async () => {
  const [module, extras] = await Promise.all([compile('engineWasm'), locate('extras'), loadScript()]);
  return { module, extras };
});

/** @returns {Promise<Worker>} Once it listens. Its thread starts while the engine downloads. */
async function newWorker() {
  const worker = new Worker(await loadScript());
  return new Promise((resolve, reject) => {
    /** @param {Error} error */
    const fail = (error) => {
      worker.terminate();
      reject(error);
    };
    worker.onmessage = () => resolve(worker);
    worker.onerror = (event) => {
      event.preventDefault();
      fail(new Error(`The engine could not start. ${event.message ?? 'A Content-Security-Policy needs worker-src blob:.'}`));
    };
    loadEngine().then((engine) => worker.postMessage(engine), fail);
  });
}

/** @type {Promise<Worker> | undefined} */
let early;
let hasStarted = false;

/** Starts the document's first worker, for `startWorker` to give. If that fails, `startWorker` tries for itself. */
export function startEarly() {
  if (hasStarted) return;
  hasStarted = true;
  const own = (early = newWorker());
  const unclaim = () => early === own && !(early = undefined);
  own.then((worker) => setTimeout(() => unclaim() && worker.terminate(), UNCLAIMED_MS), unclaim);
}

export function startWorker() {
  const worker = early ?? newWorker();
  [early, hasStarted] = [undefined, true];
  return worker;
}
