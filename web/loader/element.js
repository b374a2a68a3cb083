// <join-scope>: reserves its room, and hands its attributes and SQL to the page's wasm once it nears the viewport.
import { ATTRIBUTES, checkOwnAttributes } from './attributes.js';
import { loadEngine, startEarly } from './engine.js';
import { once, read } from './files.js';
import frameStyles from './frame.css';
import { reservedHeight } from './height.js';
import { loadPage } from './page.js';
import { checkMarkup, inlineBlocks, namedFile } from './sql.js';

const NEAR = { rootMargin: '600px' };
const IN_SIGHT = { rootMargin: '-10% 0px' };
/** From 0 to 100. Text that is lighter than this lies on a dark page. */
const LIGHT_TEXT = 60;
const DARK_GROUND = 50;

/** @param {string} text */
function sheetOf(text) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  return sheet;
}

const loadStyles = once(async () => sheetOf(await (await read('styles')).text()));

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

export function defineElement() {
  const frameSheet = sheetOf(frameStyles);

  class JoinScope extends HTMLElement {
    static observedAttributes = ATTRIBUTES;

    #shadow = this.attachShadow({ mode: 'open' });
    #hostColour = make('span', 'host-colour');
    #message = make('p', '');
    #mount = make('div', 'mount');
    #root = make('div', 'joinscope');
    /** @type {{show(json: string): void, set_in_sight(is: boolean): void, free(): void} | undefined} */
    #figure;
    /** @type {{disconnect(): void}[]} */
    #observers = [];
    #isNear = false;
    #isInSight = false;
    /** Tells an update that a later one has begun. */
    #updates = 0;
    #shownUpdate = 0;
    #inlineSql = '';

    constructor() {
      super();
      const retry = make('button', '', 'Try again');
      this.#message.role = 'status';
      this.#root.append(make('div', 'frame', make('div', 'waiting', this.#message, retry, make('slot', '')), this.#mount));
      this.#shadow.append(this.#hostColour, make('div', 'reach'), this.#root);
      this.#shadow.adoptedStyleSheets = [frameSheet];
      retry.onclick = () => this.#update();
      this.#hostColour.ontransitionend = () => this.#followTheme();
      // To the host every key seems to be pressed on this element, so its shortcuts would fire as a reader types.
      this.#mount.onkeydown = (event) => void (event.ctrlKey || event.metaKey || event.key === 'Tab' || event.stopPropagation());
    }

    connectedCallback() {
      if (this.#observers.length) return;
      const near = new IntersectionObserver((entries) => {
        if (!entries.at(-1)?.isIntersecting) return;
        this.#followTheme();
        if (this.#isNear) return;
        this.#isNear = true;
        this.#update();
      }, NEAR);
      const inSight = new IntersectionObserver((entries) => {
        this.#isInSight = entries.at(-1)?.isIntersecting ?? false;
        this.#figure?.set_in_sight(this.#isInSight);
      }, IN_SIGHT);
      // A highlighter rewrites the children without changing their text.
      const children = new MutationObserver(() => JSON.stringify(inlineBlocks(this)) === this.#inlineSql || this.#update());
      near.observe(this);
      inSight.observe(this);
      children.observe(this, { subtree: true, childList: true, characterData: true });
      this.#observers = [near, inSight, children];
      this.#update();
    }

    async disconnectedCallback() {
      // An element that is only moved is back at once, and keeps the reader's place.
      await null;
      if (this.isConnected) return;
      for (const observer of this.#observers.splice(0)) observer.disconnect();
      this.#updates++;
      this.#isNear = false;
      this.#free();
    }

    /**
     * @param {string} name
     * @param {string | null} before
     * @param {string | null} now
     */
    attributeChangedCallback(name, before, now) {
      if (!this.#observers.length || before === now) return;
      if (name === 'theme') this.#followTheme();
      this.#update();
    }

    #followTheme() {
      const asked = this.getAttribute('theme')?.trim().toLowerCase();
      const { backgroundColor: text, borderTopColor: ground } = getComputedStyle(this.#hostColour);
      const lightness = (/** @type {string} */ lab) => parseFloat(lab.replace('lab(', ''));
      const hasOwnGround = /^lab\([^/]*$/.test(ground);
      const isHostDark = hasOwnGround ? lightness(ground) < DARK_GROUND : lightness(text) > LIGHT_TEXT;
      this.#root.style.colorScheme = asked === 'dark' || (asked !== 'light' && isHostDark) ? 'dark' : 'light';
    }

    async #update() {
      const update = ++this.#updates;
      const attributes = Object.fromEntries([...this.attributes].map(({ name, value }) => [name, value]));
      const [wide, narrow] = reservedHeight(attributes);
      this.#root.style.setProperty('--wide-height', `${wide}px`);
      this.#root.style.setProperty('--narrow-height', `${narrow}px`);
      this.#message.textContent = 'Loading the figure…';
      this.setAttribute('state', 'loading');
      if (!this.#isNear) return;
      startEarly();
      try {
        const [page, styles, file] = await Promise.all([loadPage(), loadStyles(), namedFile(attributes), loadEngine()]);
        if (update !== this.#updates) return;
        const blocks = inlineBlocks(this);
        this.#inlineSql = JSON.stringify(blocks);
        checkMarkup(this);
        checkOwnAttributes(attributes);
        this.#shadow.adoptedStyleSheets = [styles, frameSheet];
        // The host's listeners may remove the figure, which must not happen while its wasm is running.
        const tell = (/** @type {string} */ type, /** @type {string} */ json) => {
          const about = this.#shownUpdate;
          queueMicrotask(() => about === this.#updates && this.#hear(type, JSON.parse(json)));
        };
        this.#shownUpdate = update;
        this.#figure ??= new page.Embedded(this.#mount, tell);
        this.#figure?.set_in_sight(this.#isInSight);
        this.#figure?.show(JSON.stringify({ attributes, file, blocks }));
      } catch (error) {
        if (update !== this.#updates) return;
        this.#free();
        this.#message.textContent = error instanceof Error ? error.message : String(error);
        this.#hear('error', { error: null, message: this.#message.textContent });
      }
    }

    /**
     * @param {string} type
     * @param {unknown} detail
     */
    #hear(type, detail) {
      if (type === 'ready' || type === 'error') this.setAttribute('state', type);
      // An error that bubbled to the window would pass for one of the host's own.
      this.dispatchEvent(new CustomEvent(type, { detail, bubbles: type !== 'error' }));
    }

    #free() {
      this.#figure?.free();
      this.#figure = undefined;
    }
  }

  customElements.define('join-scope', JoinScope);
}
