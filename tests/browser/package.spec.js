// The npm package, made from the site that is already built. `./dev installs` makes it with release builds.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { faultsOf, NODE_TOOLS } from './hosts.js';
import { expectPlaygroundToRun, install, pack, run, SERVE, test } from './installed.js';
import { serveFolders, SITE } from './site.js';

const VITE = join(NODE_TOOLS, '.bin/vite');

/** Stands in for ./dev, and notes how it was called. */
const DEV = `#!/bin/sh
echo "$*" >>"$JOINSCOPE_BUILDS" && cp -RL "$JOINSCOPE_BUILT" dist
`;

let checkout, project;
const builds = () => readFileSync(join(checkout, '../builds'), 'utf8').trim().split('\n');

test.beforeAll(async ({ scratch }) => {
  checkout = join(scratch, 'checkout');
  for (const path of ['.gitignore', '.npmrc', 'LICENSE', 'README.md', 'bin', 'package.json', 'package-lock.json']) {
    cpSync(path, join(checkout, path), { recursive: true });
  }
  writeFileSync(join(checkout, 'dev'), DEV, { mode: 0o755 });
  Object.assign(process.env, { JOINSCOPE_BUILDS: join(scratch, 'builds'), JOINSCOPE_BUILT: resolve(SITE) });
  project = await install(join(scratch, 'tarball'), await pack(checkout, scratch));
});

test('the playground runs from the tarball, which holds the whole site', async ({ page, start }) => {
  const files = (folder) => readdirSync(folder, { recursive: true }).sort();
  expect(files(join(project, 'node_modules/joinscope/dist'))).toEqual(files(SITE));
  await expectPlaygroundToRun(page, await start(project, SERVE, '--port', '0'));
});

test('an install from git builds the site once, and npm ci in the checkout does not', async ({ page, scratch, start }) => {
  const git = (...args) => run(checkout, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args);
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '--message', 'Start');

  const before = builds();
  await run(checkout, 'npm', 'ci', '--prefer-offline', '--omit=dev');
  const project = await install(join(scratch, 'git'), `git+${pathToFileURL(checkout)}`);
  expect(builds()).toEqual([...before, 'site --release']);
  await expectPlaygroundToRun(page, await start(project, SERVE, '--port', '0'));
});

test('a server that renders pages can import it', async () => {
  const script = "import { open } from 'joinscope'; console.log(typeof open)";
  expect(await run(project, 'node', '--input-type=module', '--eval', script)).toBe('function');
});

test('TypeScript knows the API and the element', async () => {
  writeFileSync(
    join(project, 'typed.ts'),
    `import { open } from 'joinscope';
     const [report] = await (await open()).run('SELECT 1');
     const bytes: number = report.stats.peak_bytes;
     const figure: HTMLElementTagNameMap['join-scope'] = document.createElement('join-scope');
     // @ts-expect-error
     await open({ clickhouse: '1.0' });`,
  );
  const options = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022'];
  const complaints = await run(project, resolve('node_modules/.bin/tsc'), ...options, 'typed.ts').catch((error) => error.stdout);
  expect(complaints).toBe('');
});

test.describe('an app made with Vite', () => {
  test.beforeAll(() => cpSync('tests/hosts/vite', project, { recursive: true }));

  async function expectAppToRun(page, url) {
    const faults = faultsOf(page, new URL(url).origin);
    await page.goto(url);
    await expect(page.getByText('The sum is 45')).toBeVisible();
    await expect(page.locator('join-scope')).toHaveAttribute('state', 'ready');
    await page.getByRole('textbox', { name: 'Query', exact: true }).click();
    await expect(page.locator('.cm-content')).toBeVisible();
    expect(faults).toEqual([]);
  }

  test('runs when built', async ({ page }) => {
    await run(project, VITE, 'build', '--base', '/app/');
    const app = await serveFolders({ '/app/': join(project, 'dist') });
    await expectAppToRun(page, app.url).finally(app.close);
  });

  test('runs in development', async ({ page, start }) => {
    await expectAppToRun(page, await start(project, VITE, '--host', '127.0.0.1', '--port', '0'));
  });
});

test.describe('joinscope-serve', () => {
  /** Unlike fetch, this sends the path as it is written. */
  const ask = (url, path) => new Promise((done, failed) => get(url, { path }, (reply) => done(reply.resume())).on('error', failed));

  test('serves this machine only, and pages of any origin', async ({ start }) => {
    const url = await start(project, SERVE, '--port', '0');
    expect(new URL(url).hostname).toBe('127.0.0.1');
    const wasm = readdirSync(SITE).find((name) => name.endsWith('.wasm'));
    const cors = { 'access-control-allow-origin': '*' };
    expect((await ask(url, `/${wasm}`)).headers).toMatchObject({ ...cors, 'content-type': 'application/wasm' });
    const missing = await ask(url, '/missing.js');
    expect([missing.statusCode, missing.headers]).toMatchObject([404, cors]);
  });

  test('serves nothing outside the site, and outlives a malformed path', async ({ start }) => {
    const url = await start(project, SERVE, '--port', '0');
    for (const path of ['/../package.json', '/%2e%2e%2fpackage.json', '/%', '/%00']) {
      expect((await ask(url, path)).statusCode, path).toBe(404);
    }
    expect((await ask(url, '/')).statusCode).toBe(200);
  });

  test('explains itself, and what is wrong with its arguments', async ({ start }) => {
    expect(await run(project, SERVE, '--help')).toContain('Usage: joinscope-serve');
    const { port } = new URL(await start(project, SERVE, '--port', '0'));
    for (const [args, code, message] of [
      [['--port', port], 1, `port ${port} is in use`],
      [['--port', '65536'], 2, "--port must be from 0 to 65535, not '65536'"],
      [['--port', 'http'], 2, "not 'http'"],
      [['--host', ''], 2, '--host must not be empty'],
      [['--prot', '1'], 2, "Unknown option '--prot'"],
      [['a', 'b'], 2, 'expected one folder'],
      [['nowhere'], 1, 'nowhere is not a built site'],
    ]) {
      await expect(run(project, SERVE, ...args)).rejects.toMatchObject({ code, stderr: expect.stringContaining(message) });
    }
  });
});
