// The packages as their users meet them: in a folder outside the checkout.
import { execFile, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify, stripVTControlCharacters } from 'node:util';
import { test as base, expect } from '@playwright/test';
import { faultsOf } from './hosts.js';

export const test = base.extend({
  scratch: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const folder = mkdtempSync(join(tmpdir(), 'joinscope-'));
      await use(folder);
      rmSync(folder, { recursive: true });
    },
    { scope: 'worker' },
  ],

  /** Starts a server, and gives the address that it prints. It ends with the test. */
  // eslint-disable-next-line no-empty-pattern -- As above.
  start: async ({}, use) => {
    const servers = [];
    await use(async (cwd, command, ...args) => {
      const server = spawn(command, args, { cwd, stdio: ['pipe', 'pipe', 'inherit'] });
      servers.push(server);
      for await (const line of createInterface(server.stdout)) {
        const address = stripVTControlCharacters(line).match(/http:\/\/\S+/);
        if (address) return address[0];
      }
      throw new Error(`${command} ended without an address`);
    });
    for (const server of servers) server.kill();
  },
});

export const SERVE = './node_modules/.bin/joinscope-serve';

/** Gives a command's standard output, or rejects with its `code` and `stderr`. */
export async function run(cwd, command, ...args) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, maxBuffer: Infinity });
  return stdout.trim();
}

/** Returns the path of the tarball. */
export async function pack(checkout, destination) {
  return join(destination, await run(checkout, 'npm', 'pack', '--silent', '--pack-destination', destination));
}

/** Makes a project that depends on the package, and returns its folder. */
export async function install(project, source) {
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', source);
  return project;
}

export async function expectPlaygroundToRun(page, url) {
  const faults = faultsOf(page, new URL(url).origin);
  await page.goto(`${url}playground.html`);
  await page.getByRole('slider', { name: 'Step' }).press('End');
  await expect(page.locator('.sentence')).toContainText(/^Done/);
  expect(faults).toEqual([]);
}
