// Which of the engine's functions go into the file that is fetched on its first call.

/** What no figure runs until its reader asks. A wrong guess here costs a download, and changes no result. */
const EXTRAS = /joinscope_analysis(\[\w+\])?::(advise|tables|grade|compare::export)::|Workbench>::(advise|grade|export)::/;
/** The compiler keeps one of several equal functions, so the name of a small one says little about its callers. */
const LEAST_BYTES = 200;

/**
 * The extras' own functions, and those that only they call.
 * @param {{name: string, body: Uint8Array, inTable: boolean}[]} functions
 * @param {number[][]} calls Each a caller and its callee, by index.
 */
export function extrasAmong(functions, calls) {
  const callees = functions.map(() => /** @type {number[]} */ ([]));
  for (const [caller, callee] of calls) callees[caller].push(callee);
  const called = new Set(callees.flat());
  const isExtra = (/** @type {number} */ index) => EXTRAS.test(functions[index].name) && functions[index].body.length >= LEAST_BYTES;

  const all = [...functions.keys()];
  const kept = new Set(all.filter((index) => (functions[index].inTable || !called.has(index)) && !isExtra(index)));
  // The loop also visits what it adds.
  for (const caller of kept) for (const callee of callees[caller]) if (!isExtra(callee)) kept.add(callee);
  return all.filter((index) => !kept.has(index));
}
