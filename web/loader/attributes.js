// The element's attributes. crates/trace/src/figure reads all but the last two.

export const ATTRIBUTES = `scenario src link query params settings clickhouse algorithm memory threads sizes watch view tab step
  autoplay speed compare queries look axis rows limit controls height theme`.split(/\s+/);

/** @param {Record<string, string | undefined>} attributes */
export function checkOwnAttributes({ theme = '', height = '', ...others }) {
  if (!/^\s*(light|dark|auto)?\s*$/i.test(theme)) throw new Error(`theme="${theme}": expected light, dark or auto.`);
  if (!/^\s*([\d.]+(px)?|auto)?\s*$/i.test(height)) throw new Error(`height="${height}": expected pixels or auto. Other lengths go in CSS.`);
  // A host's framework may add attributes of its own, so this is no error.
  for (const name of Object.keys(others)) {
    const isKnown = ATTRIBUTES.includes(name) || /-|^(class|state|tabindex)$/.test(name) || name in HTMLElement.prototype;
    if (!isKnown) console.warn(`<join-scope> has no attribute ${name}. It has: ${ATTRIBUTES.join(', ')}.`);
  }
}
