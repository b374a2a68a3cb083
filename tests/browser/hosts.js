// Builds the sites in tests/hosts as their authors would, with the tools that ./dev installs.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { SITE } from './site.js';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'joinscope');
export const NODE_TOOLS = join(CACHE, 'hosts/node_modules');

/** `assets` is the folder whose files the generator publishes as they are. */
const GENERATORS = {
  mdbook: { assets: 'src', command: ['mdbook', 'build'], output: 'book' },
  mkdocs: { assets: 'docs', command: [join(CACHE, 'python/hosts/bin/mkdocs'), 'build', '--strict'], output: 'site' },
  docusaurus: { assets: 'static', command: [join(NODE_TOOLS, '.bin/docusaurus'), 'build'], output: 'build' },
};

/** They name the generators' versions, and how they are run. */
const TOOL_FILES = ['dev', 'tests/browser/hosts.js', 'tests/hosts/package-lock.json', 'tests/hosts/requirements.txt'];

/** Returns the folder to publish. It is built again only when something that goes into it has changed. */
export function buildHost(name) {
  const { assets, command, output } = GENERATORS[name];
  const source = join('tests/hosts', name);
  const work = resolve('target/hosts', name);
  const stamp = join(work, 'inputs.sha256');
  const inputs = digest([...TOOL_FILES, ...filesIn(source), ...filesIn(SITE)]);

  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== inputs) {
    rmSync(work, { recursive: true, force: true });
    cpSync(source, work, { recursive: true });
    cpSync(SITE, join(work, assets, 'joinscope'), { recursive: true, dereference: true });
    cpSync('tests/hosts/package.json', join(work, 'package.json'));
    symlinkSync(NODE_TOOLS, join(work, 'node_modules'));
    // Docusaurus would ask the registry for a newer version of itself.
    const env = { ...process.env, NO_UPDATE_NOTIFIER: '1' };
    execFileSync(command[0], command.slice(1), { cwd: work, env, stdio: 'pipe' });
    writeFileSync(stamp, inputs);
  }
  return join(work, output);
}

function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((path) => join(folder, path));
  return paths.filter((path) => statSync(path).isFile()).sort();
}

function digest(paths) {
  const hash = createHash('sha256');
  for (const path of paths) hash.update(`${path}\0`).update(readFileSync(path));
  return hash.digest('hex');
}

/** A list that gains the page's uncaught errors, its missing files, and its requests to other origins. */
export function faultsOf(page, origin) {
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => new URL(request.url()).origin === origin || faults.push(request.url()));
  page.on('response', (response) => response.status() < 400 || faults.push(`${response.status()} ${response.url()}`));
  return faults;
}
