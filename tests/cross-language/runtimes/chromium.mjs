// The Chromium runtime: dist/basis.mjs and dist/sym.mjs in a page.
import { createInterface } from 'node:readline'
import { launchChromium, noChromium, serveRepository } from '../../support/chromium.mjs'

async function answerInPage(line) {
  const basis = await import('/packages/basis-js/dist/basis.mjs')
  const sym = await import('/packages/basis-js/dist/sym.mjs')
  const { answer } = await import('/tests/cross-language/runtimes/adapter.mjs')
  return answer({ basis, sym }, line)
}

if (noChromium) {
  console.log(JSON.stringify({ skip: noChromium }))
} else {
  const browser = await launchChromium()
  const server = await serveRepository()
  const page = await browser.newPage()
  await page.goto(server.origin)
  console.log(JSON.stringify({ version: `Chromium ${browser.version()}` }))
  for await (const line of createInterface(process.stdin)) {
    console.log(await page.evaluate(answerInPage, line))
  }
  await browser.close()
  server.close()
}
