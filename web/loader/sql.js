// Where a figure's SQL comes from: a file, its own children, or both.
import { download, once, site } from './files.js';

/** @type {Map<string, () => Promise<string>>} */
const scenarios = new Map();

/** @param {Record<string, string | undefined>} attributes */
export async function namedFile({ scenario, src }) {
  const text = async (/** @type {URL} */ url) => (await download(url)).text();
  if (src?.trim()) return text(new URL(src, document.baseURI));
  const name = scenario?.trim().toLowerCase();
  if (!name) return null;
  if (!/^[\w-]+$/.test(name)) throw new Error(`scenario="${scenario}": expected a name such as families. A file's address goes in src.`);
  // Bundlers copy every file that this pattern can name.
  const url = site ? new URL(`scenarios/${name}.sql`, site) : new URL(`./scenarios/${name}.sql`, import.meta.url);
  const load = scenarios.get(name) ?? once(() => text(url));
  scenarios.set(name, load);
  return load();
}

/**
 * Site generators wrap a code block's text in `<code>`, add buttons and line numbers around it, and may end lines with `<br>`.
 * @param {HTMLElement} figure
 */
export function inlineBlocks(figure) {
  const blocks = [...figure.querySelectorAll('pre:not(.linenos pre)')];
  return (blocks.length ? blocks : [figure]).map((block) => ({
    name: block === figure ? null : block.getAttribute('data-name'),
    sql: textOf(block.querySelector('code') ?? block),
  }));
}

/**
 * @param {Node} node
 * @returns {string}
 */
function textOf(node) {
  if (node instanceof Text) return node.data;
  return node.nodeName === 'BR' ? '\n' : node.nodeName === 'BUTTON' ? '' : [...node.childNodes].map(textOf).join('');
}
