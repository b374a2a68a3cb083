// node web/shrink/index.js INPUT OUTPUT [EXTRAS]: makes a release of a wasm file that has its functions' names.
// With EXTRAS, what a first figure never needs is split off into that file.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { functionsOf, renamed } from './binary.js';
import { extrasAmong } from './extras.js';
import { alikeTogether } from './order.js';

const FEATURES = ['--enable-simd', '--enable-bulk-memory', '--enable-nontrapping-float-to-int'];
/** More inlining, or -Oz, makes the file shorter but its gzip longer. */
const OPTIMIZE = ['-O2', '--one-caller-inline-max-function-size=30'];

/** @type {(tool: string, ...values: string[]) => string} */
const binaryen = (tool, ...values) => execFileSync(tool, [...FEATURES, ...values], { encoding: 'utf8', maxBuffer: Infinity });

const [input, output, extras] = process.argv.slice(2);
// It keeps the names, for a profiler of sizes such as twiggy.
const named = `${output}.named`;
const scratch = `${output}.scratch`;

binaryen('wasm-opt', ...OPTIMIZE, '--debuginfo', input, '--output', named);
const wasm = readFileSync(named);
const functions = functionsOf(wasm);

// Binaryen orders and splits by name, so each function is named after its place.
const nameOf = functions.map(() => '');
const order = alikeTogether(functions.map(({ body }) => body));
order.forEach((index, place) => (nameOf[index] = `f${String(place).padStart(6, '0')}`));
writeFileSync(scratch, renamed(wasm, nameOf));
const graph = binaryen('wasm-opt', '--reorder-functions-by-name', '--print-call-graph', '--debuginfo', scratch, '--output', scratch);

if (extras) {
  const calls = [...graph.matchAll(/"f(\d+)" -> "f(\d+)"/g)].map(([, ...places]) => places.map((place) => order[Number(place)]));
  const list = `${extras}.names`;
  writeFileSync(list, extrasAmong(functions, calls).map((index) => nameOf[index]).join('\n'));
  binaryen('wasm-split', scratch, '--split-funcs', `@${list}`, '--primary-output', scratch, '--secondary-output', extras);
}
binaryen('wasm-opt', '--strip-debug', '--strip-producers', scratch, '--output', output);
