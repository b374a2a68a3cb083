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

/** What follows the name when `a<b AND c>d` or `a<b</pre>` is taken for a tag. */
const SQL_ATTRIBUTE = /[^\w:@-]|^(and|or|as|then|from|where|inner|left|join|on|group|having|order|limit|settings|union)$/;

/**
 * The HTML parser drops SQL that looks like a tag, and what is left may run and give other rows.
 * @param {HTMLElement} figure
 */
export function checkMarkup(figure) {
  for (const element of figure.querySelectorAll('*')) {
    if (element.closest('button')) continue;
    if (element instanceof HTMLUnknownElement || element.getAttributeNames().some((name) => SQL_ATTRIBUTE.test(name))) {
      throw new Error(`The browser took "<${element.localName}" in this figure's SQL for a tag. Write < as &lt; there.`);
    }
  }
  if (figure.querySelector(figure.querySelector('pre') ? 'join-scope, h1, h2, h3' : 'join-scope, h1, h2, h3, p, ul, ol')) {
    throw new Error('This figure holds more than SQL. It needs a closing </join-scope>, and its SQL belongs in a <pre>.');
  }
}

/**
 * @param {Node} node
 * @returns {string}
 */
function textOf(node) {
  if (node instanceof Text) return node.data;
  return node.nodeName === 'BR' ? '\n' : node.nodeName === 'BUTTON' ? '' : [...node.childNodes].map(textOf).join('');
}
