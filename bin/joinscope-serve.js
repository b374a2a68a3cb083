#!/usr/bin/env node
import { statSync } from 'node:fs';
import { createServer } from 'node:http';
import { isIPv6 } from 'node:net';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { filesOf } from './files.js';

const HELP = `Serves Joinscope's playground, lessons and joinscope.js. Pages of any origin may load them.

Usage: joinscope-serve [FOLDER] [--port N] [--host ADDRESS]

  FOLDER            a built site (default: the one in this package)
  -p, --port N      the port, or 0 for any free one (default: 8080)
  --host ADDRESS    the address to listen on (default: 127.0.0.1)
  -h, --help        print this`;

const PACKAGED_SITE = fileURLToPath(new URL('../dist', import.meta.url));
const LAST_PORT = 65535;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message, status = 1) {
  console.error(`joinscope-serve: ${message}`);
  process.exit(status);
}

/** @type {(message: string) => never} */
const misused = (message) => fail(`${message}\nTry joinscope-serve --help`, 2);

function readArguments() {
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        port: { type: 'string', short: 'p', default: '8080' },
        host: { type: 'string', default: '127.0.0.1' },
        help: { type: 'boolean', short: 'h' },
      },
    });
  } catch (error) {
    misused(/** @type {Error} */ (error).message);
  }
}

/** @param {string} folder */
function holdsSite(folder) {
  try {
    return statSync(`${folder}/joinscope.js`).isFile();
  } catch {
    return false;
  }
}

const { values, positionals } = readArguments();
const { port, host, help } = values;
const [folder = PACKAGED_SITE, ...extra] = positionals;

if (help) {
  console.log(HELP);
  process.exit();
}
if (extra.length > 0) misused(`expected one folder, but got ${positionals.length}`);
if (!/^\d+$/.test(port) || Number(port) > LAST_PORT) misused(`--port must be from 0 to ${LAST_PORT}, not '${port}'`);
// Node would take an empty address to mean all of them.
if (host === '') misused('--host must not be empty');
if (!holdsSite(folder)) {
  const advice = folder === PACKAGED_SITE ? '. Run ./dev build, or install the package again with scripts allowed' : '';
  fail(`${folder} is not a built site: it has no joinscope.js${advice}`);
}

const server = createServer(filesOf(folder));
server.on('error', (/** @type {NodeJS.ErrnoException} */ error) => {
  if (error.code === 'EADDRINUSE') fail(`port ${port} is in use. Choose another with --port`);
  fail(`cannot listen on ${host}, port ${port}: ${error.message}`);
});
server.listen(Number(port), host, () => {
  const bound = /** @type {import('node:net').AddressInfo} */ (server.address());
  console.log(`Joinscope is at http://${isIPv6(host) ? `[${host}]` : host}:${bound.port}/`);
});
