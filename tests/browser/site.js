// Serves the built site for the tests, under a sub-path and with CORS, as a static host would.
import { createServer } from 'node:http';
import { filesOf } from '../../bin/files.js';

export const SITE = process.env.JOINSCOPE_SITE ?? 'target/site';
const PREFIX = '/some/path/';

export const serveSite = () => serveFolders({ [PREFIX]: SITE });

/**
 * Serves each folder under its path, and gives the first one's address as `url`.
 * Anything outside them is an empty page, which can stand for someone else's.
 */
export async function serveFolders(folders) {
  const mounts = Object.entries(folders).map(([path, folder]) => ({ path, serve: filesOf(folder) }));
  const server = createServer((request, response) => {
    const mount = mounts.findLast(({ path }) => request.url.startsWith(path));
    if (!mount) return response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html>');
    // The redirect that adds a folder's last slash is made from the original.
    request.originalUrl = request.url;
    request.url = request.url.slice(mount.path.length - 1);
    mount.serve(request, response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    origin,
    url: origin + mounts[0].path,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
