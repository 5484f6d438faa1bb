// One browser and one server for a file of tests, and a fresh page for each test.
import assert from 'node:assert/strict'
import { after, before, test } from 'node:test'
import { launchChromium, noChromium, serveRepository } from '../support/chromium.mjs'

let browser
let server

if (!noChromium) {
  before(async () => {
    browser = await launchChromium()
    server = await serveRepository()
  })
  after(async () => {
    await browser?.close()
    server?.close()
  })
}

/**
 * `run` gets the page and the server. An uncaught error in the page fails the test.
 * `device` has Playwright's options for a page, such as its viewport.
 */
export function pageTest(name, run, device = {}) {
  test(name, { skip: noChromium }, async () => {
    const page = await browser.newPage({
      baseURL: server.origin,
      viewport: { width: 960, height: 720 },
      ...device,
    })
    const errors = []
    page.on('pageerror', (error) => errors.push(error))
    try {
      await run(page, server)
    } finally {
      await page.close()
    }
    assert.deepEqual(errors, [])
  })
}
