// The browser bundles, in pages and in workers.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as basis from '@wlearn/basis'
import * as sym from '@wlearn/basis/sym'
import { codeBlocks } from '../support/blocks.mjs'
import { pageTest } from './session.mjs'

const DIST = '/packages/basis-js/dist'
const SCRIPT = `<script src="${DIST}/basis.js"></script>`

/** It runs here, and as text in the browser. WebAssembly gives the same bits on any host. */
async function fitAndSave({ BasisClassifier }) {
  const model = await BasisClassifier.create({
    method: 'rff',
    nComponents: 16,
    gamma: 1,
    readout: 'ridge',
    alpha: 0.1,
  })
  const stages = new Set()
  model.fit([[0], [1], [2], [3]], ['a', 'b', 'b', 'a'], {
    onProgress: (stage) => stages.add(stage),
  })
  return { labels: model.predict([[0], [1.5]]), stages: [...stages], bytes: [...model.save()] }
}
const expected = await fitAndSave(basis)
assert.deepEqual(expected.labels, ['a', 'b'])

async function open(page, server, html) {
  server.pages.set('/page.html', `<!doctype html>${html}`)
  await page.goto('/page.html')
}

pageTest(
  'the script defines one global, fetches nothing, and needs no isolation',
  async (page, server) => {
    await page.goto('/')
    const globals = await page.evaluate('Object.keys(globalThis)')
    const requests = []
    page.on('request', (request) => requests.push(new URL(request.url()).pathname))
    await open(page, server, SCRIPT)
    assert.deepEqual(await page.evaluate(`(${fitAndSave})(basis)`), expected)
    assert.deepEqual(requests, ['/page.html', `${DIST}/basis.js`])
    assert.equal(await page.evaluate('crossOriginIsolated'), false)
    const added = (await page.evaluate('Object.keys(globalThis)')).filter(
      (name) => !globals.includes(name),
    )
    assert.deepEqual(added, ['basis'])
    assert.deepEqual(await page.evaluate('Object.keys(basis).sort()'), Object.keys(basis))
  },
)

pageTest('the module works in a page', async (page) => {
  await page.goto('/')
  assert.deepEqual(await page.evaluate(`import('${DIST}/basis.mjs').then(${fitAndSave})`), expected)
})

for (const [type, prelude] of Object.entries({
  classic: `importScripts('${DIST}/basis.js')`,
  module: `import * as basis from '${DIST}/basis.mjs'`,
})) {
  pageTest(`a ${type} worker fits`, async (page, server) => {
    server.pages.set(
      '/worker.js',
      `${prelude}; (${fitAndSave})(basis).then(postMessage, reportError)`,
    )
    await page.goto('/')
    const inWorker = (type) =>
      new Promise((resolve, reject) => {
        const worker = new Worker('/worker.js', { type })
        worker.onmessage = ({ data }) => resolve(data)
        worker.onerror = ({ message }) => reject(new Error(message))
      })
    assert.deepEqual(await page.evaluate(inWorker, type), expected)
  })
}

const ADD_CORE = `globalThis.registered = []
  globalThis[Symbol.for('wlearn.core.api')] = { register: (typeId) => registered.push(typeId) }`

for (const [when, html, then] of [
  ['before ours', `<script>${ADD_CORE}</script>${SCRIPT}`],
  ['after ours', `${SCRIPT}<script>${ADD_CORE}</script>`],
  ['by the next create', SCRIPT, `${ADD_CORE}; basis.BasisRegressor.create().then(() => {})`],
  ['by registerBasisLoaders', SCRIPT, `${ADD_CORE}; basis.registerBasisLoaders()`],
]) {
  pageTest(`a core is found ${when}`, async (page, server) => {
    await open(page, server, html)
    if (then) await page.evaluate(then)
    const registered = await page.evaluate('registered')
    assert.equal(registered.length, 11)
    assert.ok(registered.includes('wlearn.basis.classifier@4'))
  })
}

pageTest(
  "a security policy needs 'wasm-unsafe-eval', and its absence is a BackendError",
  async (page, server) => {
    const attempt = `(${fitAndSave})(basis).catch((error) => error.name)`
    server.pages.set('/attempt.js', `globalThis.outcome = ${attempt}`)
    for (const [allowed, outcome] of [
      ["'wasm-unsafe-eval'", expected],
      ['', 'BackendError'],
    ]) {
      const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'self' ${allowed}">`
      await open(page, server, `${policy}${SCRIPT}<script src="/attempt.js"></script>`)
      assert.deepEqual(await page.evaluate(() => globalThis.outcome), outcome)
    }
  },
)

const built = (name) => readFileSync(new URL(`../..${DIST}/${name}`, import.meta.url))

/** Opens the HTML of a page of the manual, beside the file that the page's first Python saves. */
async function openPenguins(page, server, manual) {
  const cwd = mkdtempSync(join(tmpdir(), 'basis-'))
  execFileSync('python3', ['-c', codeBlocks(manual, 'python')[0]], { cwd })
  server.pages.set('/penguins.wlrn', readFileSync(join(cwd, 'penguins.wlrn')))
  rmSync(cwd, { recursive: true })
  server.pages.set('/basis.js', built('basis.js'))
  await open(page, server, codeBlocks(manual, 'html')[0])
}

pageTest("the README's page gives a record its interval", async (page, server) => {
  await openPenguins(page, server, 'README.md')
  const [lower, upper] = (await page.getByText(/^\d+ to \d+ g$/).textContent()).match(/\d+/g)
  assert.ok(lower > 4000 && lower < 5400 && upper > 5400 && upper < 7000, `${lower} to ${upper}`)
})

pageTest("the manual's worker fits, or shows why it failed", async (page, server) => {
  server.pages.set('/basis.mjs', built('basis.mjs'))
  const [html] = codeBlocks('docs/tables.md', 'html')
  await open(page, server, html)
  await page.getByText('cold, warm').waitFor()
  await open(page, server, html.replace('[-5,', '[Infinity,'))
  await page.getByText(/row 0/).waitFor()
})

pageTest('the page of docs/symbolic.md runs on the symbolic script alone', async (page, server) => {
  server.pages.set('/sym.js', built('sym.js'))
  await open(page, server, codeBlocks('docs/symbolic.md', 'html')[0])
  await page.getByText('width*height').waitFor()
  assert.deepEqual(await page.evaluate('Object.keys(basisSym).sort()'), Object.keys(sym))
})

pageTest(
  "the guide's page explains a record with the file that its Python saved",
  async (page, server) => {
    await openPenguins(page, server, 'docs/explaining.md')
    const lines = (await page.getByText('Prediction').textContent()).split('\n')
    const grams = lines.map((line) => Number.parseFloat(line.split(': ')[1]))
    const prediction = grams.pop()
    assert.equal(grams.length, 6)
    assert.ok(prediction > 5200 && prediction < 5900)
    assert.ok(Math.abs(grams.reduce((sum, each) => sum + each) - prediction) < 0.4)
  },
)

pageTest('the script that only scores predicts as Node does', async (page, server) => {
  const X = Array.from({ length: 60 }, (_, i) => [Math.sin(i), i % 3])
  const y = X.map(([u, v]) => u * v)
  const model = (await basis.BasisRegressor.create()).fit(X, y)
  await open(page, server, `<script src="${DIST}/score.js"></script>`)
  const predict = async ([file, rows]) => [
    ...(await globalThis.basisScore.load(Uint8Array.from(file))).predict(rows),
  ]
  assert.deepEqual(await page.evaluate(predict, [[...model.save()], X]), [...model.predict(X)])
})

pageTest('both scripts register with one core', async (page, server) => {
  await open(
    page,
    server,
    `${SCRIPT}<script src="${DIST}/sym.js"></script><script>${ADD_CORE}</script>`,
  )
  assert.equal(new Set(await page.evaluate('registered')).size, 11 + 10)
})

pageTest('the verifier asks for loadSym until the engine has started', async (page, server) => {
  await open(page, server, `<script src="${DIST}/sym.js"></script>`)
  const outcomes = await page.evaluate(async () => {
    const { FormulaVerifier, loadSym } = globalThis.basisSym
    const attempt = () => {
      try {
        return FormulaVerifier.verify({ nodes: [{ op: 'const', value: 1 }] }).status
      } catch (error) {
        return String(error)
      }
    }
    const [before, starting] = [attempt(), loadSym()]
    const during = attempt()
    await starting
    return [before, during, attempt()]
  })
  const refused = 'BackendError: the engine has not started: await loadSym() first'
  assert.deepEqual(outcomes, [refused, refused, 'proved'])
})
