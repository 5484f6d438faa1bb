// The bundles, the manual's pages and the examples in WebKit. Run by `make test-webkit`.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import * as basis from '@wlearn/basis'
import * as sym from '@wlearn/basis/sym'
import { TABLE_FROM_DISK } from '../browser/analyst.mjs'
import { FROM_DISK, PATH } from '../browser/visitor.mjs'
import { codeBlocks } from '../support/blocks.mjs'
import { serveRepository } from '../support/chromium.mjs'
import { fitAndSave } from '../tools/program.mjs'
import { eventually, launchWebKit } from './driver.mjs'

const DIST = '/packages/basis-js/dist'
const browser = await launchWebKit()
const server = await serveRepository()
console.log(`WebKitGTK ${browser.version}`)
after(async () => {
  await browser.close()
  server.close()
})

for (const name of ['basis.js', 'basis.mjs', 'sym.js']) {
  server.pages.set(`/${name}`, readFileSync(new URL(`../..${DIST}/${name}`, import.meta.url)))
}

async function open(html) {
  server.pages.set('/page.html', `<!doctype html>${html}`)
  await browser.goto(`${server.origin}/page.html`)
}

const shows = (pattern) =>
  eventually(
    async () => assert.match(await browser.evaluate('document.body.innerText'), pattern) ?? true,
  )

for (const [name, global, library] of [
  ['basis', 'basis', basis],
  ['sym', 'basisSym', sym],
]) {
  test(`${name}.js and ${name}.mjs save the same file as in Node`, async () => {
    const expected = await fitAndSave(library)
    await open(`<script src="/${name}.js"></script>`)
    for (const loaded of [`Promise.resolve(${global})`, `import('${DIST}/${name}.mjs')`]) {
      assert.deepEqual(await browser.evaluate(`${loaded}.then(${fitAndSave})`), expected)
    }
  })
}

for (const [manual, pattern, needsPenguins] of [
  ['README.md', /^[45]\d{3} to [56]\d{3} g$/, true],
  ['docs/explaining.md', /Prediction: 5\d{3}\.\d g/, true],
  ['docs/tables.md', /^cold, warm$/],
  ['docs/symbolic.md', /width\*height/],
]) {
  test(`the page of ${manual} shows its answer`, async () => {
    if (needsPenguins) {
      const cwd = mkdtempSync(join(tmpdir(), 'basis-'))
      execFileSync('python3', ['-c', codeBlocks(manual, 'python')[0]], { cwd })
      server.pages.set('/penguins.wlrn', readFileSync(join(cwd, 'penguins.wlrn')))
      rmSync(cwd, { recursive: true })
    }
    await open(codeBlocks(manual, 'html')[0])
    await shows(pattern)
  })
}

test('the playground opens from the disk with a fitted model', async () => {
  await browser.goto(FROM_DISK)
  await shows(/360 points.*accuracy (99|100)/)
})

test('the table page opens from the disk with a report and an answer', async () => {
  await browser.goto(TABLE_FROM_DISK)
  await shows(/\(RMSE\) is [23]\d\d.*90% likely from 3,\d{3} to 4,\d{3}/s)
})

test('the playground fits two strokes, and takes an Undo', async () => {
  await browser.goto(server.origin + PATH)
  await browser.click('[name=clear]')
  await browser.drag('canvas', [-100, -60], [100, -60])
  await browser.click('[value=orange]')
  await browser.drag('canvas', [-100, 60], [100, 60])
  await shows(/\d\d points.*accuracy 100/)
  await browser.click('[name=undo]')
  await shows(/\d points.*two colours/)
})
