// Joinscope and its peers on the same statements, in one page, in turns.
import { DICTIONARY, SUITES } from './cases.js';
import { count, figure, geometricMean, median, table } from './table.js';
import { CLICKHOUSE, DUCKDB, creations } from './tables.js';

export const ENGINES = {
  joinscope: { title: 'Joinscope', dialect: CLICKHOUSE },
  duckdb: { title: 'DuckDB-Wasm', dialect: DUCKDB },
  chdb: { title: 'chdb-wasm', dialect: CLICKHOUSE },
};

export async function race({ openPage, wanted, sizes, engines, runs }) {
  const suites = Object.entries(SUITES)
    .map(([suite, { cases, without }]) => ({
      suite,
      cases: Object.entries(cases).filter(([name]) => wanted(suite, name)),
      racers: engines.filter((engine) => engine !== without),
      ratios: [],
    }))
    .filter(({ cases }) => cases.length > 0);
  if (suites.length === 0) return;

  for (const rows of sizes) {
    const page = await openPage();
    for (const engine of new Set(suites.flatMap(({ racers }) => racers))) {
      for (const sql of creations(ENGINES[engine].dialect, rows)) await page.call('run', engine, sql);
      if (ENGINES[engine].dialect === CLICKHOUSE && wanted('algorithms', 'direct')) await page.call('run', engine, DICTIONARY).catch(warn);
    }
    for (const { suite, cases, racers, ratios } of suites) {
      const titles = racers.map((engine) => ENGINES[engine].title);
      const row = table(`${suite}, ${count(rows)} rows`, ...titles.map((title) => `${title}, ms`), ...titles.slice(1).map((title) => `Speed over ${title}`));
      for (const [name, statements] of cases) {
        const [own, ...others] = await timeInTurns(page, racers, (engine) => statements(ENGINES[engine].dialect, rows), runs);
        ratios.push(others.map((ms) => ms / own));
        row(`\`${name}\``, ...[own, ...others].map((ms) => figure(ms) || 'fails'), ...ratios.at(-1).map(figure));
      }
      if (racers.length > 1) row('Geometric mean', ...racers.map(() => ''), ...means(ratios.slice(-cases.length)));
    }
    await page.close();
  }

  console.log();
  for (const { suite, racers, ratios } of suites.filter(({ racers }) => racers.length > 1)) {
    const speeds = means(ratios).map((mean, peer) => `${mean} times the speed of ${ENGINES[racers[peer + 1]].title}`);
    console.log(`${suite}, all sizes: ${speeds.join(', ')}`);
  }
}

const warn = (error) => console.error(error.message.split('\n')[0]);

const means = (ratios) => ratios[0].map((_, peer) => figure(geometricMean(ratios.map((each) => each[peer]).filter(Number.isFinite))));

/** Each engine's median, after one run to warm up. A peer that cannot run the case has none. */
async function timeInTurns(page, engines, statementsFor, runs) {
  const times = new Map(engines.map((engine) => [engine, []]));
  let expected;
  for (let run = 0; run <= runs; run++) {
    for (const [engine, own] of times) {
      const statements = statementsFor(engine);
      const result = await page.call('time', engine, statements).catch((error) => {
        if (engine === 'joinscope') throw error;
        warn(error);
        times.delete(engine);
      });
      if (!result) continue;
      if (result.answer !== (expected ??= result.answer)) {
        throw new Error(`${statements.sql}\nJoinscope answered\n${expected}but ${ENGINES[engine].title} answered\n${result.answer}`);
      }
      if (run > 0) own.push(result.ms);
    }
  }
  return engines.map((engine) => median(times.get(engine) ?? []));
}
