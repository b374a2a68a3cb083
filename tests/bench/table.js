// Figures as Markdown.

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** To three digits. */
export const figure = (value) => (Number.isFinite(value) ? value.toLocaleString('en', { maximumSignificantDigits: 3 }) : '');

export const count = (value) => value.toLocaleString('en');

/** Returns a function that prints a row. The heading comes with the first, so an empty table prints nothing. */
export function table(...headings) {
  const print = (cells) => console.log(`| ${cells.join(' | ')} |`);
  let isBegun = false;
  return (...cells) => {
    if (!isBegun) {
      console.log();
      print(headings);
      console.log(`|---|${'--:|'.repeat(headings.length - 1)}`);
      isBegun = true;
    }
    print(cells);
  };
}
