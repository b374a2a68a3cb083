// Connects a page of the course to its wasm. The page reads, and its predictions work, without this.
// @ts-expect-error It is no part of the public declarations.
import { loadPage } from './joinscope.js';

const KEY = 'joinscope.progress';
const VERSION_KEY = 'joinscope.clickhouse';
const MAX_FILE_BYTES = 4 << 20;
const main = /** @type {HTMLElement} */ (document.querySelector('main'));

const storage = {
  read: () => localStorage.getItem(KEY),
  write: (/** @type {string} */ json) => localStorage.setItem(KEY, json),
  watch: (/** @type {() => void} */ onChange) => ['storage', 'pageshow'].forEach((type) => addEventListener(type, () => onChange())),
  pickFile: () =>
    new Promise((resolve) => {
      const input = Object.assign(document.createElement('input'), { type: 'file', accept: '.json,application/json' });
      input.onchange = () => resolve(input.files?.[0].slice(0, MAX_FILE_BYTES).text());
      input.click();
    }),
};

// A reader's choice of version holds for the rest of the visit, where the browser lets it be kept.
const flip = /** @type {HTMLAnchorElement | null} */ (document.querySelector('.flip a'));
const withSession = (/** @type {(session: Storage) => unknown} */ use) => Promise.resolve().then(() => use(sessionStorage)).catch(() => {});
withSession((session) => flip && session.getItem(VERSION_KEY) === flip.text && location.replace(flip.href + location.hash));

// The other version's page opens at the heading or the exercise that the reader has come to.
for (const link of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll('a[data-flip]'))) {
  link.onclick = () => {
    withSession((session) => session.setItem(VERSION_KEY, flip?.text ?? ''));
    const passed = [...main.querySelectorAll(':scope > [id]')].filter((place) => place.getBoundingClientRect().top < innerHeight / 2);
    link.hash = passed.at(-1)?.id ?? '';
  };
}

try {
  (await loadPage()).mount_course(main, storage);
} catch (error) {
  const textContent = `Challenges and progress need Joinscope's engine. ${error instanceof Error ? error.message : error}`;
  main.querySelector('.opening')?.append(Object.assign(document.createElement('p'), { className: 'verdict failed', role: 'alert', textContent }));
}
