// Bundles each page's script with its worker inside, since a page opened from the disk may load
// neither modules nor a worker's file.
import { basename } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import nunjucks from 'nunjucks'

/** @type {import('esbuild').Plugin} Compiles templates here, so that a page evaluates no text. */
const templates = {
  name: 'templates',
  setup({ onLoad }) {
    onLoad({ filter: /\.html$/ }, ({ path }) => ({
      contents: nunjucks.precompile(path, { name: basename(path) }),
    }))
  },
}

for (const page of ['playground', 'table']) {
  /** @satisfies {import('esbuild').BuildOptions} */
  const common = {
    absWorkingDir: fileURLToPath(new URL(page, import.meta.url)),
    bundle: true,
    minify: true,
    alias: { nunjucks: 'nunjucks/browser/nunjucks-slim.js' },
    loader: { '.csv': 'text' },
    plugins: [templates],
    tsconfigRaw: {}, // the repository's would lead to the library's sources, and not to its build
  }
  const worker = await build({ ...common, entryPoints: ['src/worker.js'], write: false })
  await build({
    ...common,
    entryPoints: ['src/page.js'],
    define: { WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text) },
    outfile: `dist/${page}.js`,
  })
}
