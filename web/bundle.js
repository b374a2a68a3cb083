// node web/bundle.js GLUE SITE: bundles the scripts and styles. GLUE is the folder that wasm-bindgen wrote.
import { resolve } from 'node:path';
import { build } from 'esbuild';

const [glue, outdir] = process.argv.slice(2);
/** @type {import('esbuild').BuildOptions} */
const common = { outdir, bundle: true, minify: true, format: 'esm', logLevel: 'warning' };

await Promise.all([
  // Its white space stays, because the comments that other bundlers read would go with it.
  build({
    ...common,
    minify: false,
    minifySyntax: true,
    entryPoints: { joinscope: 'web/loader/index.js' },
    loader: { '.css': 'text' },
  }),
  build({
    ...common,
    entryPoints: { 'joinscope-page': `${glue}/joinscope_web.js`, 'joinscope-editor': 'web/editor.js', joinscope: 'static/styles/joinscope.css' },
  }),
  build({ ...common, entryPoints: ['static/styles/lessons.css'] }),
  // A classic script, because a page opened from disk cannot start a module worker.
  build({
    ...common,
    format: 'iife',
    entryPoints: { 'joinscope-worker': 'web/worker.js' },
    alias: { 'joinscope-worker': resolve(glue, 'joinscope_link.js'), 'joinscope-spill-file': resolve('web/spill-file.js') },
    // wasm-bindgen lists a module once for each thing that is imported from it.
    logOverride: { 'duplicate-object-key': 'silent' },
  }),
]);
