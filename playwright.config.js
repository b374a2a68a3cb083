import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'tests/browser',
  projects: [
    { name: 'tests', testMatch: '*.spec.js' },
    { name: 'download', testMatch: 'download.js' },
    { name: 'screenshot', testMatch: 'screenshot.js' },
    { name: 'installs', testMatch: 'installs.js', timeout: 3_600_000 },
  ],
  // These only end a test that hangs. No test asserts how long anything takes.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  workers: 2,
  forbidOnly: true,
  reporter: 'list',
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 60_000,
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
