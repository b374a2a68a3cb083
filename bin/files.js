import finalhandler from 'finalhandler';
import serveStatic from 'serve-static';

/**
 * Answers requests with the files of a folder, which pages of any origin may read.
 * @param {string} folder
 * @returns {import('node:http').RequestListener}
 */
export function filesOf(folder) {
  const serve = serveStatic(folder);
  return (request, response) => {
    // On errors too, so that a figure can say which file is missing.
    response.setHeader('Access-Control-Allow-Origin', '*');
    serve(request, response, finalhandler(request, response, { env: 'production' }));
  };
}
