// A figure's height follows from its attributes alone, so that nothing moves when it loads. Its view fits what is left.

/** @typedef {[wide: number, narrow: number]} Height In CSS pixels. */

/** @type {Record<string, Height>} */
const VIEWS = { steps: [500, 600], plan: [600, 700], reads: [520, 620], advice: [640, 760], result: [340, 400], playground: [880, 760] };
/** @type {Record<string, Height>} */
const LOOKS = { race: [860, 800], sweep: [520, 760] };
/** @type {Record<string, Height>} */
const CONTROLS = {
  transport: [38, 56],
  chart: [150, 184],
  views: [36, 36],
  sql: [166, 186],
  algorithm: [38, 68],
  memory: [72, 90],
  params: [96, 184],
  stats: [54, 104],
  size: [40, 40],
};
/** @type {Record<string, string>} */
const USUAL_CONTROLS = { steps: 'transport chart', compare: 'size' };
/** @type {Height} */
const FRAME = [62, 80];

/** @param {string} text */
const words = (text) => text.split(/[\s,]+/).filter(Boolean);

/**
 * @param {Record<string, string | undefined>} attributes
 * @returns {Height}
 */
export function reservedHeight(attributes) {
  const text = (/** @type {string} */ name) => attributes[name]?.trim().toLowerCase() ?? '';
  const given = parseFloat(text('height'));
  if (given > 0) return [given, given];
  const view = text('view') || 'steps';
  if (view === 'playground') return VIEWS.playground;

  const controls = words(text('controls') || (USUAL_CONTROLS[view] ?? ''));
  const rows = text('compare') === 'versions' ? 2 : words(text('queries')).length || (text('compare') === 'queries' ? 5 : 8);
  const sliders = controls.filter((word) => word.startsWith('param:')).length + (controls.includes('size') && text('rows') ? 2 : 0);
  /** @type {Height[]} */
  const parts = [
    FRAME,
    view === 'compare' ? (LOOKS[text('look')] ?? [150 + 47 * rows, 230 + 84 * rows]) : (VIEWS[view] ?? VIEWS.plan),
    [48 * Math.ceil(sliders / 2), 48 * sliders],
    controls.includes('code') ? [controls.includes('chart') ? 0 : 160, 200] : [0, 0],
    ...controls.flatMap((word) => (Object.hasOwn(CONTROLS, word) ? [CONTROLS[word]] : [])),
  ];
  return parts.reduce(([wide, narrow], part) => [wide + part[0], narrow + part[1]]);
}
