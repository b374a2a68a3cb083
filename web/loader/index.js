// joinscope.js: defines <join-scope> and exports the engine. Everything else is fetched when it is first needed.
import { defineElement } from './element.js';

export { open } from './database.js';
export { loadPage } from './page.js';

// A server that renders the host's page imports this too.
if (globalThis.customElements && !customElements.get('join-scope')) defineElement();
