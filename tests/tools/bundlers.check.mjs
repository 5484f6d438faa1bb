// The packed package under other people's bundlers and Yarn, with core absent and present.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readdirSync, renameSync } from 'node:fs'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import * as esbuild from 'esbuild'
import * as vite from 'vite'
import webpack from 'webpack'
import { Project } from '../../packages/basis-js/tests/support/project.mjs'
import { pageTest } from '../browser/session.mjs'

const YARN = fileURLToPath(new URL('node_modules/@yarnpkg/cli-dist/bin/yarn.js', import.meta.url))

/** As much of core as the order of imports concerns. The double of core runs only in Node. */
const CORE = `const loaders = new Set()
  module.exports = { register: (typeId) => loaders.add(typeId), opens: (typeId) => loaders.has(typeId) }
  globalThis[Symbol.for('wlearn.core.api')] = module.exports`

const CASES = {
  'without core': {
    program: `import { BasisRegressor } from '@wlearn/basis'
      import { SymbolicRegressor } from '@wlearn/basis/sym'
      Promise.all([BasisRegressor.create(), SymbolicRegressor.create()])
        .then((models) => console.log(models.map((model) => model.isFitted).join()))`,
    expected: 'false,false',
  },
  'with core imported after us, and asked in the same tick': {
    core: CORE,
    program: `import '@wlearn/basis'
      import '@wlearn/basis/sym'
      import core from '@wlearn/core'
      console.log(['wlearn.basis.regressor@1', 'wlearn.sym.regressor@1'].map(core.opens).join())`,
    expected: 'true,true',
  },
}

function projectOf({ core, program }) {
  const project = new Project()
  project.write('main.mjs', program)
  if (core) {
    project.write('node_modules/@wlearn/core/package.json', '{"version": "0.3.0"}')
    project.write('node_modules/@wlearn/core/index.js', core)
  }
  return project
}

const withEsbuild = (platform) => (project) =>
  esbuild.build({
    entryPoints: [project.path('main.mjs')],
    outfile: project.path('out/main.mjs'),
    bundle: true,
    format: 'esm',
    platform,
  })

const withVite = (ssr) => (project) =>
  vite.build({
    root: project.folder,
    logLevel: 'warn',
    ssr: { noExternal: true },
    build: {
      ssr,
      outDir: 'out',
      rolldownOptions: { input: project.path('main.mjs'), output: { entryFileNames: 'main.mjs' } },
    },
  })

async function withWebpack(project) {
  const stats = await promisify(webpack)({
    mode: 'production',
    context: project.folder,
    entry: './main.mjs',
    output: { path: project.path('out'), filename: 'main.mjs' },
    performance: false,
  })
  const { errors, warnings } = stats.toJson()
  const others = warnings.filter(({ message }) => !message.includes("resolve '@wlearn/core'"))
  assert.deepEqual([...errors, ...others], [])
}

const FOR_NODE = { 'esbuild for Node': withEsbuild('node'), 'Vite for a server': withVite(true) }
const FOR_PAGES = { esbuild: withEsbuild('browser'), Vite: withVite(false), webpack: withWebpack }

/** A bundle must stand alone, so it runs without the packages that it came from. */
async function bundled(project, bundle) {
  await bundle(project)
  renameSync(project.path('node_modules'), project.path('gone'))
  return project
}

async function assertLogs(page, url, expected) {
  const logged = page.waitForEvent('console', (message) => message.type() === 'log')
  await page.goto(url)
  assert.equal((await logged).text(), expected)
}

for (const [name, each] of Object.entries(CASES)) {
  for (const [tool, bundle] of Object.entries(FOR_NODE)) {
    test(`${tool}, ${name}`, async () => {
      const project = await bundled(projectOf(each), bundle)
      assert.equal(project.output('out/main.mjs'), each.expected)
    })
  }

  for (const [tool, bundle] of Object.entries(FOR_PAGES)) {
    pageTest(`${tool} for a page, ${name}`, async (page, server) => {
      const project = await bundled(projectOf(each), bundle)
      server.pages.set('/main.mjs', project.read('out/main.mjs'))
      server.pages.set('/page.html', '<script type="module" src="main.mjs"></script>')
      await assertLogs(page, '/page.html', each.expected)
    })
  }

  pageTest(`Vite's development server, ${name}`, async (page) => {
    const project = projectOf(each)
    project.write('index.html', '<script type="module" src="/main.mjs"></script>')
    const options = { root: project.folder, logLevel: 'warn', server: { host: '127.0.0.1' } }
    const server = await (await vite.createServer(options)).listen()
    try {
      await assertLogs(page, server.resolvedUrls.local[0], each.expected)
    } finally {
      await server.close()
    }
  })

  test(`Yarn's Plug'n'Play, ${name}`, () => {
    const project = projectOf(each)
    renameSync(project.path('node_modules'), project.path('gone'))
    const dependencies = {
      '@wlearn/basis': `file:./${readdirSync(project.folder).find((file) => file.endsWith('.tgz'))}`,
      ...(each.core && { '@wlearn/core': 'file:./gone/@wlearn/core' }),
    }
    project.write('package.json', JSON.stringify({ type: 'module', dependencies }))
    project.write('.yarnrc.yml', 'enableNetwork: false\nenableTelemetry: false')
    const env = { HOME: project.path('home') }
    const yarn = (...args) =>
      execFileSync(process.execPath, [YARN, ...args], {
        cwd: project.folder,
        env,
        encoding: 'utf8',
      })
    yarn('install')
    assert.ok(project.read('.pnp.cjs').includes('@wlearn/basis'))
    assert.equal(yarn('node', 'main.mjs').trim(), each.expected)
  })
}

for (const [tool, bundle] of Object.entries(FOR_NODE)) {
  test(`${tool}: the verifier starts the engine by itself`, async () => {
    const program = `import { FormulaVerifier } from '@wlearn/basis/sym'
      console.log(FormulaVerifier.verify({ nodes: [{ op: 'const', value: 1 }] }).status)`
    const project = await bundled(projectOf({ program }), bundle)
    assert.equal(project.output('out/main.mjs'), 'proved')
  })
}
