// Runs in the page. Each engine becomes a function from one statement to its rows as TabSeparated.

const OPENERS = {
  async joinscope() {
    const database = await (await import('/site/joinscope.js')).open();
    return async (sql) => {
      const [{ error, message, output }] = await database.run(sql);
      if (error) throw new Error(message);
      return output;
    };
  },

  async duckdb() {
    const { AsyncDuckDB, VoidLogger } = await import('/peers/duckdb.js');
    const files = `${location.origin}/peers/node_modules/@duckdb/duckdb-wasm/dist`;
    const database = new AsyncDuckDB(new VoidLogger(), new Worker(`${files}/duckdb-browser-eh.worker.js`));
    await database.instantiate(`${files}/duckdb-eh.wasm`);
    const connection = await database.connect();
    return async (sql) => {
      const table = await connection.query(sql);
      const line = (row) => table.schema.fields.map((_, column) => table.getChildAt(column).get(row)).join('\t');
      return Array.from({ length: table.numRows }, (_, row) => `${line(row)}\n`).join('');
    };
  },

  async chdb() {
    const baseUrl = `${location.origin}/peers/node_modules/chdb-wasm/dist`;
    const { AsyncChdb, selectBundle } = await import(`${baseUrl}/index.js`);
    const { moduleUrl, wasmUrl } = selectBundle({ baseUrl });
    const connection = await (await AsyncChdb.create({ moduleUrl, wasmUrl })).connect();
    await connection.query(
      'SET collect_hash_table_stats_during_joins = 0, collect_hash_table_stats_during_aggregation = 0, use_query_condition_cache = 0',
    );
    return async (sql) => (await connection.query(sql, 'TabSeparated')).text();
  },
};

const opened = {};

export async function run(engine, sql) {
  return (await (opened[engine] ??= OPENERS[engine]()))(sql);
}

/** The browser's clock ticks in 0.1 ms, so a quick statement is repeated for this long. */
const LEAST_MS = 20;

export async function time(engine, { before, sql, check }) {
  let [ms, runs, answer] = [0, 0, ''];
  for (; ms < LEAST_MS; runs++) {
    if (before) await run(engine, before);
    const start = performance.now();
    answer = await run(engine, sql);
    ms += performance.now() - start;
  }
  return { ms: ms / runs, answer: check ? await run(engine, check) : answer };
}

/** Sends requests to a worker of Joinscope's, as the playground does. Each gives its reply, and that reply's bytes. */
export async function startWorker() {
  const worker = new Worker('/site/joinscope-worker.js');
  const reply = () =>
    new Promise((resolve, reject) => {
      worker.onerror = (event) => reject(new Error(event.message));
      worker.onmessage = ({ data }) => {
        const { body } = JSON.parse(data);
        if (!body.Progress) resolve({ body, bytes: new Blob([data]).size });
      };
    });
  const module = await WebAssembly.compileStreaming(fetch('/site/joinscope-engine.wasm'));
  worker.postMessage({ module, extras: `${location.origin}/site/joinscope-extras.wasm` });
  await reply();
  return (body) => {
    worker.postMessage(JSON.stringify({ id: 1, body }));
    return reply();
  };
}
