// The page: how soon a moved slider redraws, and what a frame costs while playing and scrubbing.
import { figure, median, table } from './table.js';

const FRAMES = 90;
const MOVES = 7;
const FAMILIES = 'scenario="families"';
const CASES = {
  'rows, 72, grace_hash': `${FAMILIES} algorithm="grace_hash" memory="1280"`,
  'rows, 1,800, hash': `${FAMILIES} params="parents=600" algorithm="hash"`,
  'rows, 1,800, parallel_hash': `${FAMILIES} params="parents=600" algorithm="parallel_hash"`,
  'rows, 1,800, grace_hash': `${FAMILIES} params="parents=600" algorithm="grace_hash" memory="16KiB"`,
  'rows, 1,800, full_sorting_merge': `${FAMILIES} params="parents=600" algorithm="full_sorting_merge" memory="4KiB"`,
  'rows, 1,800, partial_merge': `${FAMILIES} params="parents=600" algorithm="partial_merge" memory="4KiB"`,
  'rows, 1,800, GROUP BY': 'scenario="trips" params="trips=1800" watch="group-by"',
  'blocks, 900,000, grace_hash': `${FAMILIES} params="parents=300000" algorithm="grace_hash" memory="16MiB"`,
  'blocks, 900,000, full_sorting_merge': `${FAMILIES} params="parents=300000" algorithm="full_sorting_merge" memory="2MiB"`,
};

/** Runs in the page. Gives the time of each redraw or frame. */
async function act({ action, frames, moves }) {
  const element = document.querySelector('join-scope');
  const find = (selector) => element.shadowRoot.querySelector(selector);
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const times = [];
  if (action === 'slide') {
    const slider = [...element.shadowRoot.querySelectorAll('[type=range]')].at(-1);
    for (let move = 0; move < moves; move++) {
      await painted();
      const began = performance.now();
      slider.valueAsNumber += move % 2 ? -1 : 1;
      slider.dispatchEvent(new Event('input', { bubbles: true }));
      await new Promise((resolve) => element.addEventListener('ready', resolve, { once: true }));
      await painted();
      times.push(performance.now() - began);
    }
    return times;
  }
  const chart = find('.chart');
  const { left, width } = chart.getBoundingClientRect();
  if (action === 'play') find('.play').click();
  for (let frame = 0, last = await new Promise(requestAnimationFrame); frame < frames; frame++) {
    if (action === 'scrub') chart.dispatchEvent(new PointerEvent('pointerdown', { buttons: 1, clientX: left + (width * frame) / frames }));
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  if (action === 'play') find('.play').click();
  return times;
}

/** With the processor time of each task of the page's main thread, which other programs on the machine do not lengthen. */
async function traced(page, action) {
  const devTools = await page.context().newCDPSession(page);
  const events = [];
  devTools.on('Tracing.dataCollected', ({ value }) => events.push(...value));
  await devTools.send('Tracing.start', { categories: 'disabled-by-default-devtools.timeline,devtools.timeline' });
  const times = await page.evaluate(act, { action, frames: FRAMES, moves: MOVES });
  await Promise.all([new Promise((resolve) => devTools.once('Tracing.tracingComplete', resolve)), devTools.send('Tracing.end')]);
  const { pid, tid } = events.find(({ name }) => name === 'FireAnimationFrame');
  const spent = (kind) => events.filter((each) => each.name === kind && each.pid === pid && each.tid === tid).map(({ tdur = 0 }) => tdur / 1000);
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const tasks = spent('RunTask');
  return { times, perSecond: 1000 / (sum(times) / times.length), workMs: sum(tasks) / times.length, longestMs: Math.max(...tasks) };
}

export async function frames({ openPage, wanted }) {
  const row = table('frames', 'Slider to redraw, ms', 'Playing, frames/s', 'Work a frame, ms', 'Scrubbing, frames/s', 'Work a frame, ms', 'Longest task, ms');
  for (const [name, attributes] of Object.entries(CASES).filter(([name]) => wanted('frames', name))) {
    const { page, close } = await openPage();
    await page.setViewportSize({ width: 1440, height: 900 });
    await page.setContent(`<script type="module" src="/site/joinscope.js"></script><join-scope view="playground" step="200" speed="4" ${attributes}></join-scope>`);
    await page.locator('join-scope[state=ready]').waitFor({ timeout: 0 });
    const slide = name.startsWith('rows') ? await traced(page, 'slide') : undefined;
    const [play, scrub] = [await traced(page, 'play'), await traced(page, 'scrub')];
    const longest = Math.max(...[slide, play, scrub].map((each) => each?.longestMs ?? 0));
    row(name, ...[slide && median(slide.times), play.perSecond, play.workMs, scrub.perSecond, scrub.workMs, longest].map(figure));
    await close();
  }
}
