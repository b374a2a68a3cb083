// @ts-expect-error It is no part of the public declarations.
import { loadPage } from './joinscope.js';

try {
  (await loadPage()).mount_playground();
} catch (error) {
  const textContent = error instanceof Error ? error.message : String(error);
  document.body.append(Object.assign(document.createElement('p'), { className: 'problem', role: 'alert', textContent }));
}
