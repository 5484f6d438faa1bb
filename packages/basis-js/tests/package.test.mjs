// The tarball, installed in an empty project.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { buildSync } from 'esbuild'
import { codeBlocks } from '../../../tests/support/blocks.mjs'
import { PACKAGE, Project } from './support/project.mjs'

const project = new Project()
const installed = (name) => project.read(`node_modules/@wlearn/basis/${name}`)

function asCommonJs(program) {
  const required = program.replace(/^import (.*) from (.*)$/gm, 'const $1 = require($2)')
  return `(async () => {\n${required}})()`
}

function assertLearned(output) {
  assert.ok(Number(/R²: (\S+)/.exec(output)[1]) > 0.99, output)
}

const [EXAMPLE] = codeBlocks('packages/basis-js/README.md', 'js')

test("the README's example runs by import and by require", () => {
  const output = project.output('example.mjs', EXAMPLE)
  assertLearned(output)
  assert.equal(project.output('example.cjs', asCommonJs(EXAMPLE)), output)
})

test("the guide's Node program scores a record with the file that its Python saved", () => {
  execFileSync('python3', ['-c', codeBlocks('docs/tables.md', 'python')[0]], {
    cwd: project.path('.'),
  })
  assert.match(project.output('score.mjs', codeBlocks('docs/tables.md', 'js')[0]), /^Gentoo/)
})

test('Node flags the loans that Python does, in the guide to production', () => {
  const count = 'print(model.predict(X_new).sum(), "of")'
  const program = `${codeBlocks('docs/production.md', 'python')[0]}\n${count}`
  const printed = execFileSync('python3', ['-c', program], {
    cwd: project.folder,
    encoding: 'utf8',
  })
  const output = project.output('loans.mjs', codeBlocks('docs/production.md', 'js')[0])
  assert.ok(output.includes(`: ${printed.trim().split('\n').pop()} 2465 loans`), output)
})

for (const page of ['docs/reference.md', 'docs/uncertainty.md']) {
  test(`the examples in ${page} run`, () => {
    const { status, stderr } = new Project()
      .withCore()
      .run('manual.mjs', codeBlocks(page, 'js').join('\n'))
    assert.deepEqual({ status, stderr }, { status: 0, stderr: '' })
  })
}

for (const page of ['docs/symbolic.md', 'docs/symbolic-reference.md']) {
  test(`the example in ${page} runs by import, by require and bundled`, () => {
    const [program] = codeBlocks(page, 'js')
    project.write('symbolic.mjs', program)
    project.write('symbolic.cjs', asCommonJs(program))
    const [entry, outfile] = [project.path('symbolic.cjs'), project.path('bundled.cjs')]
    buildSync({ entryPoints: [entry], outfile, platform: 'browser', bundle: true })
    for (const name of ['symbolic.mjs', 'symbolic.cjs', 'bundled.cjs']) {
      const { status, stdout, stderr } = project.run(name)
      assert.deepEqual({ status, stderr }, { status: 0, stderr: '' })
      assert.match(stdout, /mass|x0/)
    }
  })
}

test("neither WebAssembly module holds the other's engine", () => {
  const [basis, sym] = ['basis', 'sym'].map((name) => readFileSync(`${PACKAGE}/build/${name}.wasm`))
  const marks = (module) => ['nystrom', 'wlearn.sym'].filter((mark) => module.includes(mark))
  assert.deepEqual([marks(basis), marks(sym)], [['nystrom'], ['wlearn.sym']])
})

test('a bundler can take it, for Node and for a browser', () => {
  project.write('entry.cjs', asCommonJs(EXAMPLE))
  for (const platform of ['node', 'browser']) {
    const outfile = project.path(`${platform}.cjs`)
    const entryPoints = [project.path('entry.cjs')]
    const { warnings } = buildSync({
      entryPoints,
      outfile,
      platform,
      bundle: true,
      minify: true,
      external: ['node:*'],
    })
    assert.deepEqual(warnings, [])
    assertLearned(project.output(`${platform}.cjs`))
  }
})

test('require and import share one implementation, which makes no global', () => {
  const program = `import { createRequire } from 'node:module'
    import * as imported from '@wlearn/basis'
    const required = createRequire(import.meta.url)('@wlearn/basis')
    await imported.BasisRegressor.create()
    console.log(Object.keys(required).filter((name) => imported[name] !== required[name]))
    console.log(Object.getOwnPropertySymbols(globalThis).filter((key) => /wlearn/.test(key.description)))
    console.log(imported.version)`
  assert.equal(
    project.output('both.mjs', program),
    `[]\n[]\n${JSON.parse(installed('package.json')).version}`,
  )
})

test('without core, registering says so; a broken core fails only those who import it', () => {
  assert.match(
    project.run('alone.cjs', "require('@wlearn/basis').registerBasisLoaders()").stderr,
    /RegistryError: registerBasisLoaders needs/,
  )
  const broken = new Project()
  broken.write('node_modules/@wlearn/core/index.js', "require('its-missing-dependency')")
  const { stdout, stderr } = broken.run(
    'main.cjs',
    "require('@wlearn/basis'); console.log('ours'); require('@wlearn/core')",
  )
  assert.equal(stdout, 'ours\n')
  assert.match(stderr, /Cannot find module 'its-missing-dependency'/)
})

test('loadBasis starts the engine, once', () => {
  const program = `import { BasisRegressor, loadBasis } from '@wlearn/basis'
    const { instantiate } = WebAssembly
    WebAssembly.instantiate = (...given) => console.log('starting') ?? instantiate(...given)
    await Promise.all([loadBasis(), loadBasis()])
    console.log('started')
    await BasisRegressor.create()`
  assert.equal(project.output('start.mjs', program), 'starting\nstarted')
})

test("a compiled module stands in for the embedded one, if it is this build's own", () => {
  const program = `import { readFileSync } from 'node:fs'
    import { BasisRegressor, loadBasis } from '@wlearn/basis'
    import { loadSym, SymbolicRegressor } from '@wlearn/basis/sym'
    const bytes = (name) => readFileSync(new URL(import.meta.resolve('@wlearn/basis/dist/' + name)))
    const [basis, sym] = ['basis.wasm', 'sym.wasm'].map((name) => new WebAssembly.Module(bytes(name)))
    const { instantiate } = WebAssembly
    WebAssembly.instantiate = async (module, imports) => {
      if (!(module instanceof WebAssembly.Module)) throw new Error('compiling is forbidden')
      return instantiate(module, imports)
    }
    for (const wrong of [undefined, sym, bytes('basis.wasm'), null]) {
      await loadBasis(wrong).catch((error) => console.log(error.name))
    }
    loadBasis(basis), loadSym(sym)
    for (const model of await Promise.all([BasisRegressor.create(), SymbolicRegressor.create()])) {
      console.log(model.fit([[0], [1], [2], [3]], [5, 5, 5, 5]).predict([[1]])[0].toFixed(3))
    }`
  assert.deepEqual(project.output('compiled.mjs', program).split('\n'), [
    'BackendError',
    ...Array(3).fill('ValidationError'),
    ...Array(2).fill('5.000'),
  ])
})

test('it installs nothing else, and ships the licences of what it contains', () => {
  const packages = readdirSync(project.path('node_modules')).filter((name) => !name.startsWith('.'))
  assert.deepEqual(
    [packages, readdirSync(project.path('node_modules/@wlearn'))],
    [['@wlearn'], ['basis']],
  )
  assert.match(installed('LICENSE'), /Apache License/)
  for (const holder of [
    'Paul Miller',
    'Zig contributors',
    'Rich Felker',
    'Emscripten Authors',
    'Nuxi',
  ]) {
    assert.ok(installed('dist/THIRD-PARTY-NOTICES.txt').includes(holder), holder)
  }
})

for (const [bundle, limit] of Object.entries({ basis: 360, sym: 237, score: 145 })) {
  test(`the browser bundles of ${bundle} are under ${limit} kB gzipped`, () => {
    for (const name of [`dist/${bundle}.js`, `dist/${bundle}.mjs`]) {
      const { length } = gzipSync(installed(name))
      assert.ok(length < 1000 * limit, `${name} has ${length} bytes`)
    }
  })
}

test('the entry that only scores starts from its compiled module, under either module system', () => {
  const program = `import { readFileSync } from 'node:fs'
    import { BasisRegressor } from '@wlearn/basis'
    import { load, loadScore } from '@wlearn/basis/score'
    await loadScore(new WebAssembly.Module(readFileSync('node_modules/@wlearn/basis/dist/score.wasm')))
    const fitted = (await BasisRegressor.create()).fit([[0], [1], [2], [3]], [5, 5, 5, 5])
    console.log((await load(fitted.save())).predict([[1]])[0].toFixed(3))`
  assert.equal(project.output('scores.mjs', program), '5.000')
  assert.equal(project.output('scores.cjs', asCommonJs(program.replace(/^ +/gm, ''))), '5.000')
})
