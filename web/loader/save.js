// Hands the reader a file.

/** Twice the screen's pixels stay sharp on a projector. */
const PNG_SCALE = 2;

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  // The download may not have begun when the click returns.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} name
 * @param {string} svg
 */
export async function savePng(name, svg) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  save(name, await canvas.convertToBlob());
}
