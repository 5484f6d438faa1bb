// Builds dist/. It needs `python3` on PATH to have the package ziglang.
import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path/posix'
import { gzipSync } from 'node:zlib'
import { build } from 'esbuild'
import { describeEngine } from './describe.mjs'
import { readHeader } from './header.mjs'
import { thirdPartyNotices } from './notices.mjs'
import {
  compileEngine,
  compileScoring,
  findZig,
  linkModule,
  MAX_MEMORY_BYTES,
  markModule,
  withFormulaKernels,
} from './wasm.mjs'

execFileSync('python3', ['../../tools/gen-csrc/gen_csrc.py', 'csrc'], { stdio: 'inherit' })
const basis = readHeader('csrc/include/basis.h')
const sym = readHeader('csrc/include/basis_sym.h')
const verify = readHeader('csrc/include/basis_verify.h')
const constants = { ...basis.constants, ...sym.constants, ...verify.constants }
const zig = await findZig()
const objects = await compileEngine(zig)

// Of basis.h, the symbolic module needs only what passes data, errors and progress.
const SHARED =
  /^basis_(last_error|version|check_memory|alloc|free|(matrix|data|run)_new|(table|document)_\w+)$/
// Refinement takes its gradients from Polygrad, which only Python has.
const REFINEMENT = /^basis_sym_refinement_/
const symFunctions = [
  ...basis.functions.filter((name) => SHARED.test(name)),
  ...sym.functions.filter((name) => !REFINEMENT.test(name)),
  ...verify.functions,
]
// Surveys and passes serve Dask, which only Python has.
const basisFunctions = basis.functions.filter((name) => !/^basis_(survey|pass_)/.test(name))
const basisWasm = await linkModule(zig, objects, 'basis', basisFunctions)
const SCORING =
  /^basis_(last_error|check_memory|alloc|free|matrix_new|(table|document|predict)_\w+|model_(free|describe)|evaluate|explain\w*|load)$/
const scoreFunctions = basis.functions.filter((name) => SCORING.test(name))
const scoreWasm = await linkModule(zig, await compileScoring(zig), 'score', scoreFunctions)
const symWasm = await linkModule(zig, await withFormulaKernels(zig, objects), 'sym', symFunctions)
const { version, kinds } = describeEngine(basisWasm, constants)
const symKinds = describeEngine(symWasm, constants, 'basis_sym_kind_describe').kinds

const listed = JSON.parse(readFileSync('package.json', 'utf8')).version
if (listed !== version) throw new Error(`package.json has ${listed}, but the engine is ${version}`)

/** @type {(record: typeof kinds, keep: (kind: (typeof kinds)[string]) => object) => object} */
const mapKinds = (record, keep) =>
  Object.fromEntries(Object.entries(record).map(([name, kind]) => [name, keep(kind)]))

const ENTRIES = [
  {
    folder: '.',
    files: { browser: 'basis', node: 'node' },
    globalName: 'basis',
    wasm: basisWasm,
    facts: mapKinds(kinds, ({ params, ...rest }) => ({
      ...rest,
      defaults: Object.fromEntries(params.map((rule) => [rule.name, rule.default])),
    })),
  },
  {
    folder: 'sym',
    files: { browser: 'sym', node: 'sym-node' },
    globalName: 'basisSym',
    wasm: symWasm,
    facts: mapKinds(symKinds, ({ code, searchSpace, portfolio }) => ({
      code,
      searchSpace,
      portfolio,
    })),
  },
  {
    folder: 'score',
    files: { browser: 'score', node: 'score-node' },
    globalName: 'basisScore',
    wasm: scoreWasm,
    facts: {},
    // It registers no loaders with core, and has nothing else that differs in Node.
    entry: 'index.ts',
  },
]

// A low memLevel makes short blocks, whose codes suit each stretch of the module.
const PACKING = { level: 9, memLevel: 6 }

rmSync('dist', { recursive: true, force: true })
for (const { folder, files, globalName, wasm, facts, entry } of ENTRIES) {
  const file = `${files.browser}.wasm`
  const { mark, marked } = markModule(wasm, file)
  const common = {
    bundle: true,
    target: 'es2022',
    keepNames: true,
    banner: { js: `/*! @wlearn/basis ${version}, Apache-2.0. See THIRD-PARTY-NOTICES.txt. */` },
    define: {
      ...constants,
      MAX_MEMORY_BYTES: String(MAX_MEMORY_BYTES),
      EMBEDDED_BUILD: JSON.stringify(mark),
      EMBEDDED_MODULE: JSON.stringify(gzipSync(wasm, PACKING).toString('base64')),
      EMBEDDED_KINDS: JSON.stringify(facts),
      EMBEDDED_VERSION: JSON.stringify(version),
    },
  }
  const browser = {
    ...common,
    entryPoints: [join('src', folder, entry ?? 'browser.ts')],
    minify: true,
  }
  await build({ ...browser, format: 'iife', globalName, outfile: `dist/${files.browser}.js` })
  await build({ ...browser, format: 'esm', outfile: `dist/${files.browser}.mjs` })
  await build({
    ...common,
    entryPoints: [join('src', folder, entry ?? 'node.ts')],
    platform: 'node',
    external: ['@wlearn/core'],
    outfile: `dist/${files.node}.cjs`,
  })
  writeFileSync(`dist/${file}`, marked)
  if (!entry)
    writeFileSync(
      `dist/${files.browser}-bundler.mjs`,
      `import './optional-core.cjs'\nexport * from './${files.browser}.mjs'\n`,
    )
  // One implementation under both module systems, so that a process has one engine.
  writeFileSync(`dist/${files.node}.mjs`, `export * from './${files.node}.cjs'\n`)
  writeFileSync(
    `dist/${files.node}.d.mts`,
    `export * from './${join('types', folder, 'index.js')}'\n`,
  )
}
// An installed core runs before us in a bundle, so our loaders are there for its first `load`.
// A `require` within `try` is the one optional import that is synchronous and that bundlers know.
writeFileSync('dist/optional-core.cjs', "try {\n  require('@wlearn/core')\n} catch {}\n")
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices(zig))
execFileSync('tsc', { stdio: 'inherit' })

for (const file of ENTRIES.map(({ files }) => `dist/${files.browser}.js`)) {
  console.log(`${file}: ${Math.round(gzipSync(readFileSync(file)).length / 1000)} kB gzipped`)
}
