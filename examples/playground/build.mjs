// Bundles the page's script with its worker inside, since a page opened from the disk may load
// neither modules nor a worker's file.
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const common = {
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  bundle: true,
  tsconfigRaw: {}, // the repository's would lead to the library's sources, and not to its build
}
const worker = await build({ ...common, entryPoints: ['src/worker.js'], write: false })
await build({
  ...common,
  entryPoints: ['src/page.js'],
  define: { WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text) },
  outfile: 'dist/playground.js',
})
