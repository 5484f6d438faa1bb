// The packed package in Cloudflare's edge runtime, which compiles no WebAssembly on request.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { test } from 'node:test'
import * as basis from '@wlearn/basis'
import * as sym from '@wlearn/basis/sym'
import { buildSync } from 'esbuild'
import workerd from 'workerd'
import { Project } from '../../packages/basis-js/tests/support/project.mjs'
import { codeBlocks } from '../support/blocks.mjs'
import { fitAndSave } from './program.mjs'

const project = new Project()

/** Bundles worker.mjs, and returns what its `test` handler prints. `workerd test` opens no port. */
function outputOf(program, name) {
  const wasm = `@wlearn/basis/dist/${name}.wasm`
  project.write('worker.mjs', program)
  buildSync({
    entryPoints: [project.path('worker.mjs')],
    outfile: project.path('bundled.mjs'),
    bundle: true,
    format: 'esm',
    external: [wasm],
  })
  project.write(
    'config.capnp',
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [(name = "main", worker = (
      compatibilityDate = "2025-05-05",
      modules = [
        (name = "worker", esModule = embed "bundled.mjs"),
        (name = "${wasm}", wasm = embed "node_modules/${wasm}"),
      ],
    ))]);`,
  )
  const command = ['test', project.path('config.capnp')]
  const { status, stdout, stderr } = spawnSync(workerd.default, command, { encoding: 'utf8' })
  assert.equal(status, 0, stderr)
  return stdout.trim()
}

for (const [name, library, entry, start] of [
  ['basis', basis, '@wlearn/basis', 'loadBasis'],
  ['sym', sym, '@wlearn/basis/sym', 'loadSym'],
]) {
  test(`${name} needs its compiled module, and then saves the same file as in Node`, async () => {
    const program = `import * as library from '${entry}'
      import module from '@wlearn/basis/dist/${name}.wasm'
      export default {
        async test() {
          await library.${start}().catch((error) => console.log(error.name))
          await library.${start}(module)
          console.log(String(await (${fitAndSave})(library)))
        },
      }`
    assert.equal(outputOf(program, name), `BackendError\n${await fitAndSave(library)}`)
  })
}

test("the manual's worker scores a record", async () => {
  const X = [0, 1, 2, 3].map((area) => ({ area }))
  const model = (await basis.BasisRegressor.create()).fit(X, [1, 3, 5, 7])
  project.write('manual.mjs', codeBlocks('docs/platforms.md', 'js')[0])
  const program = `import worker from './manual.mjs'
    export default {
      async test() {
        const env = { MODELS: { get: async () => Uint8Array.of(${model.save()}).buffer } }
        const request = new Request('http://localhost', { method: 'POST', body: '[{"area": 2}]' })
        console.log(await (await worker.fetch(request, env)).text())
      },
    }`
  assert.deepEqual(JSON.parse(outputOf(program, 'basis')), [...model.predict([{ area: 2 }])])
})
