// Joinscope's engine for other pages. It finds its other files beside itself, on any origin.

/**
 * @typedef {object} Report What one statement did. `joinscope run --report` prints the same.
 * @property {string | null} name From a `-- name: X` line before the statement.
 * @property {string} output The rows, in the statement's FORMAT or else as TabSeparated.
 * @property {string | null} error ClickHouse's name for the error.
 * @property {string | null} message
 * @property {{elapsed_ms: number, peak_bytes: number, rows_read: number, bytes_read: number, joins: object[]}} stats
 */

/** @typedef {Record<string, string | number | bigint | boolean>} Values */

/**
 * @typedef {object} Database
 * @property {(script: string, options?: {params?: Values, settings?: Values}) => Promise<Report[]>} run
 *   Runs every statement. An error in one is part of its report, and does not stop the rest.
 * @property {() => void} close Ends the worker and frees its tables. Runs that have not finished are rejected.
 */

/** The id under which the worker says that it is ready. */
const READY = 0;

/**
 * Starts an engine with its own worker and tables.
 * @param {{clickhouse?: '24.8' | '26.12'}} [options]
 * @returns {Promise<Database>}
 */
export async function open({ clickhouse = '26.12' } = {}) {
  if (!['24.8', '26.12'].includes(clickhouse)) {
    throw new Error(`clickhouse must be '24.8' or '26.12', not ${JSON.stringify(clickhouse)}`);
  }

  // A worker's own script must be of the page's origin, but what it imports need not be.
  const source = `import ${JSON.stringify(new URL('./worker.js', import.meta.url))};`;
  const url = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
  const worker = new Worker(url, { type: 'module' });

  /** @type {Map<number, {resolve: (reports: Report[]) => void, reject: (error: Error) => void}>} */
  const waiting = new Map();
  /** @type {Error | undefined} */
  let ended;
  let lastId = READY;

  /** @type {(id: number) => Promise<Report[]>} */
  const replyTo = (id) => new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
  /** @param {string} reason */
  const end = (reason) => {
    ended ??= new Error(reason);
    worker.terminate();
    for (const { reject } of waiting.values()) reject(ended);
    waiting.clear();
  };

  worker.onerror = (event) => end(`Joinscope's engine stopped: ${event.message ?? 'it could not be loaded'}`);
  worker.onmessage = ({ data }) => {
    const { id, body } = JSON.parse(data);
    if (body.Progress) return;
    if (body.Rejected) waiting.get(id)?.reject(new Error(body.Rejected));
    else waiting.get(id)?.resolve(body.Reports);
    waiting.delete(id);
  };
  await replyTo(READY).finally(() => URL.revokeObjectURL(url));

  return {
    async run(script, { params = {}, settings = {} } = {}) {
      if (ended) throw ended;
      const id = ++lastId;
      const Run = { script, version: clickhouse, params: asText(params), settings: asText(settings) };
      worker.postMessage(JSON.stringify({ id, body: { Run } }));
      return replyTo(id);
    },
    close: () => end('This Joinscope database is closed'),
  };
}

/** @param {Values} values */
function asText(values) {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));
}
