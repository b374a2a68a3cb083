// The JS API. static/joinscope.d.ts describes it.
import { sweepSpillFiles } from '../spill-file.js';
import { startWorker } from './engine.js';

/** @import { Report, Values } from '../../static/joinscope.js' */

/** @type {typeof import('../../static/joinscope.js').open} */
export const open = async ({ clickhouse = '26.12' } = {}) => {
  if (!['24.8', '26.12'].includes(clickhouse)) {
    throw new Error(`clickhouse must be '24.8' or '26.12', not ${JSON.stringify(clickhouse)}`);
  }
  const worker = await startWorker();

  /** @type {Map<number, {resolve: (reports: Report[]) => void, reject: (error: Error) => void}>} */
  const waiting = new Map();
  /** @type {Error | undefined} */
  let ended;
  let lastId = 0;

  /** @param {string} reason */
  const end = (reason) => {
    ended ??= new Error(reason);
    worker.terminate();
    if (waiting.size > 0) sweepOnceUnlocked();
    for (const { reject } of waiting.values()) reject(ended);
    waiting.clear();
  };

  worker.onerror = (event) => end(`Joinscope's engine stopped: ${event.message}`);
  worker.onmessage = ({ data }) => {
    const { id, body } = JSON.parse(data);
    if (body.Progress) return;
    if (body.Rejected) waiting.get(id)?.reject(new Error(body.Rejected));
    else waiting.get(id)?.resolve(body.Reports);
    waiting.delete(id);
  };

  return {
    async run(script, { params = {}, settings = {} } = {}) {
      if (ended) throw ended;
      const id = ++lastId;
      const Run = { script, version: clickhouse, params: asText(params), settings: asText(settings) };
      worker.postMessage(JSON.stringify({ id, body: { Run } }));
      return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
    },
    close: () => end('This Joinscope database is closed'),
  };
};

/** A worker that is ended in the middle of a spill keeps its file locked for a moment. */
async function sweepOnceUnlocked() {
  for (let ms = 50; ms < 10_000 && !(await sweepSpillFiles()); ms *= 2) await new Promise((resolve) => setTimeout(resolve, ms));
}

/** @param {Values} values */
function asText(values) {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));
}
