// One figure that fills an iframe. The query string gives its attributes, and the fragment may be a share link.
import './joinscope.js';

const figure = document.createElement('join-scope');
// Anyone can write this URL, so it sets no attribute that runs a script or fetches from elsewhere.
const known = /** @type {{observedAttributes: string[]}} */ (/** @type {unknown} */ (figure.constructor)).observedAttributes;
for (const [name, value] of new URLSearchParams(location.search)) {
  if (known.includes(name) && name !== 'src') figure.setAttribute(name, value);
}
const follow = () => (location.hash ? figure.setAttribute('link', location.hash) : undefined);
addEventListener('hashchange', follow);
follow();

figure.style.cssText = 'height: 100vh; margin: 0';
document.body.style.margin = '0';
document.body.append(figure);
