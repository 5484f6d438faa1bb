// Builds dist/. It needs `python3` on PATH to have the package ziglang.
import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { build } from 'esbuild'
import { describeEngine } from './describe.mjs'
import { readHeader } from './header.mjs'
import { thirdPartyNotices } from './notices.mjs'
import { compileEngine, findZig, MAX_MEMORY_BYTES } from './wasm.mjs'

execFileSync('python3', ['../../tools/gen-csrc/gen_csrc.py', 'csrc'], { stdio: 'inherit' })
const { functions, constants } = readHeader('csrc/include/basis.h')
const zig = await findZig()
const wasm = await compileEngine(zig, functions)
const { version, kinds } = describeEngine(wasm, constants)

const listed = JSON.parse(readFileSync('package.json', 'utf8')).version
if (listed !== version) throw new Error(`package.json has ${listed}, but the engine is ${version}`)

const kindFacts = Object.entries(kinds).map(([kind, { params, ...rest }]) => [
  kind,
  {
    ...rest,
    defaults: Object.fromEntries(params.map((rule) => [rule.name, rule.default])),
    automatic: params.flatMap((rule) => (rule.auto ? [rule.name] : [])).sort(),
  },
])
const common = {
  bundle: true,
  target: 'es2022',
  banner: { js: `/*! @wlearn/basis ${version}, Apache-2.0. See THIRD-PARTY-NOTICES.txt. */` },
  define: {
    ...constants,
    MAX_MEMORY_BYTES: String(MAX_MEMORY_BYTES),
    EMBEDDED_MODULE: JSON.stringify(gzipSync(wasm, { level: 9 }).toString('base64')),
    EMBEDDED_KINDS: JSON.stringify(Object.fromEntries(kindFacts)),
    EMBEDDED_VERSION: JSON.stringify(version),
  },
}
const browser = { ...common, entryPoints: ['src/browser.ts'], minify: true, keepNames: true }

rmSync('dist', { recursive: true, force: true })
await build({ ...browser, format: 'iife', globalName: 'basis', outfile: 'dist/basis.js' })
await build({ ...browser, format: 'esm', outfile: 'dist/basis.mjs' })
await build({
  ...common,
  entryPoints: ['src/node.ts'],
  platform: 'node',
  external: ['@wlearn/core'],
  keepNames: true,
  outfile: 'dist/node.cjs',
})
// One implementation under both module systems, so that a process has one engine.
writeFileSync('dist/node.mjs', "export * from './node.cjs'\n")
writeFileSync('dist/node.d.mts', "export * from './types/index.js'\n")
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices(zig))
execFileSync('tsc', { stdio: 'inherit' })

for (const file of ['dist/basis.js', 'dist/basis.mjs']) {
  console.log(`${file}: ${Math.round(gzipSync(readFileSync(file)).length / 1000)} kB gzipped`)
}
