// gzip remembers only its last 32 KB, so a module packs smaller when functions that are alike lie together.

const PHRASE_BYTES = 5;
/** Somewhat under gzip's, to leave room for the function that comes next. */
const WINDOW_BYTES = 24_000;
/** A phrase that more functions have is in nearly any window. */
const MOST_SHARERS = 64;
/** Keeps a tiny function from winning by one phrase. */
const HANDICAP = 20;

/** @param {Uint8Array} body */
function phrasesOf(body) {
  const bytes = Buffer.from(body);
  return new Set(Array.from({ length: bytes.length - PHRASE_BYTES + 1 }, (_, at) => bytes.readUIntLE(at, PHRASE_BYTES)));
}

/**
 * The bodies' indexes. Each next one has the largest share of its phrases in the window before it.
 * @param {Uint8Array[]} bodies
 */
export function alikeTogether(bodies) {
  /** @type {Map<number, {sharers: number[], inWindow: number}>} */
  const known = new Map();
  const phrases = bodies.map((body, index) =>
    [...phrasesOf(body)].map((bytes) => {
      const phrase = known.get(bytes) ?? { sharers: [], inWindow: 0 };
      known.set(bytes, phrase);
      phrase.sharers.push(index);
      return phrase;
    }),
  );

  const shared = bodies.map(() => 0);
  /** @type {(index: number, change: 1 | -1) => number} Moves a body into the window or out, and gives the change in its size. */
  const move = (index, change) => {
    for (const phrase of phrases[index]) {
      const wasIn = phrase.inWindow > 0;
      phrase.inWindow += change;
      if (wasIn === phrase.inWindow > 0 || phrase.sharers.length > MOST_SHARERS) continue;
      for (const sharer of phrase.sharers) shared[sharer] += change;
    }
    return change * bodies[index].length;
  };
  const likeness = (/** @type {number} */ index) => shared[index] / (phrases[index].length + HANDICAP);

  const [waiting, order] = [[...bodies.keys()], /** @type {number[]} */ ([])];
  for (let oldest = 0, windowBytes = 0; waiting.length > 0; ) {
    const next = waiting.reduce((best, each) => (likeness(each) > likeness(best) ? each : best));
    waiting.splice(waiting.indexOf(next), 1);
    order.push(next);
    windowBytes += move(next, 1);
    while (windowBytes > WINDOW_BYTES && order[oldest] !== next) windowBytes += move(order[oldest++], -1);
  }
  return order;
}
