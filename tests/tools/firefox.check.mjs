// The bundles and the pages in a stock Firefox, which Puppeteer can drive and Playwright cannot.
import assert from 'node:assert/strict'
import { after, test } from 'node:test'
import * as basis from '@wlearn/basis'
import * as sym from '@wlearn/basis/sym'
import puppeteer from 'puppeteer-core'
import { TABLE_FROM_DISK } from '../browser/analyst.mjs'
import { FROM_DISK, PATH } from '../browser/visitor.mjs'
import { serveRepository } from '../support/chromium.mjs'
import { fitAndSave } from './program.mjs'

const browser = await puppeteer.launch({
  browser: 'firefox',
  executablePath: process.env.BASIS_FIREFOX || '/usr/bin/firefox-esr',
  // Puppeteer would relax this, and visitors have it.
  extraPrefsFirefox: { 'security.fileuri.strict_origin_policy': true },
})
const server = await serveRepository()
after(async () => {
  await browser.close()
  server.close()
})

async function open(url) {
  const page = await browser.newPage()
  await page.goto(url)
  return page
}

async function status(page) {
  const line = await page.waitForSelector('[role=status][aria-busy=false]')
  return line.evaluate(({ textContent }) => textContent)
}

for (const [name, library] of Object.entries({ basis, sym })) {
  test(`${name}.mjs saves the same file as in Node`, async () => {
    const page = await open(server.origin)
    const program = `import('/packages/basis-js/dist/${name}.mjs').then(${fitAndSave})`
    assert.deepEqual(await page.evaluate(program), await fitAndSave(library))
  })
}

test('the playground opens from the disk with a fitted model', async () => {
  assert.match(await status(await open(FROM_DISK)), /^360 points.*\n.*accuracy (99|100)/)
})

test('the table page opens from the disk, draws its charts, and answers a change', async () => {
  const page = await open(TABLE_FROM_DISK)
  await page.waitForSelector('#results:not([hidden])')
  const drawn = await page.$$eval('.charts img', (images) =>
    Promise.all(images.map((image) => image.decode().then(() => image.naturalWidth > 0))),
  )
  assert.deepEqual(drawn, Array(7).fill(true))
  const answer = async () =>
    (await page.waitForSelector('#answer[aria-busy=false] strong')).evaluate((it) => it.textContent)
  const before = await answer()
  await page.select('#cells select', 'Gentoo')
  assert.ok((await answer()) > before)
})

test('the playground takes a stroke, a tap and an Undo, and no swipe', async () => {
  const page = await open(server.origin + PATH)
  await page.click('[name=clear]')
  const { x, y, width, height } = await (await page.$('canvas')).boundingBox()
  const at = (across, down) => [x + across * width, y + down * height]
  await page.mouse.move(...at(0.1, 0.2))
  await page.mouse.down()
  await page.mouse.move(...at(0.61, 0.2), { steps: 5 })
  await page.mouse.up()
  await page.click('[value=orange]')
  await page.touchscreen.tap(...at(0.5, 0.8))
  await page.touchscreen.touchStart(...at(0.1, 0.5))
  await page.touchscreen.touchMove(...at(0.9, 0.5))
  await page.touchscreen.touchEnd()
  assert.match(await status(page), /^22 points.*\n.*accuracy 100/)
  await page.click('[name=undo]')
  assert.match(await status(page), /^21 points.*\n.*two colours/)
})
