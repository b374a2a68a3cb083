// `./dev installs`: each way to install Joinscope, with the release build that it starts.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { expectPlaygroundToRun, install, pack, run, SERVE, test } from './installed.js';

const REPOSITORY = pathToFileURL('.').href;

test('the playground runs from the tarball of npm pack', async ({ page, scratch, start }) => {
  const project = await install(join(scratch, 'tarball'), await pack('.', scratch));
  await expectPlaygroundToRun(page, await start(project, SERVE, '--port', '0'));
});

test('the playground runs after npm install from git', async ({ page, scratch, start }) => {
  const project = await install(join(scratch, 'git'), `git+${REPOSITORY}`);
  await expectPlaygroundToRun(page, await start(project, SERVE, '--port', '0'));
});

test('the command runs after cargo install from git', async ({ scratch }) => {
  await run(scratch, 'cargo', 'install', '--locked', '--root', scratch, '--git', REPOSITORY);
  const query = 'SELECT count() FROM numbers(9) AS a JOIN numbers(4) AS b USING number FORMAT JSONEachRow';
  writeFileSync(join(scratch, 'join.sql'), query);
  const report = JSON.parse(await run(scratch, 'bin/joinscope', 'run', 'join.sql', '--report'));
  expect(JSON.parse(report.output)).toEqual({ 'count()': 4 });
});
