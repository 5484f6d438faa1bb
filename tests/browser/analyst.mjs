// What the tests of the table page do and read on it.
import { readFileSync } from 'node:fs'

export const TABLE_PATH = '/examples/table/index.html'
export const TABLE_FROM_DISK = new URL(`../..${TABLE_PATH}`, import.meta.url).href
export const PENGUINS = readFileSync(
  new URL('../../examples/penguins.csv', import.meta.url),
  'utf8',
)

export const said = (page, section = 'source') =>
  page.locator(`#${section} [role=status][aria-busy=false]`).textContent()
export const answer = (page) => page.locator('#answer[aria-busy=false]').innerText()

export async function openSample(page, address = TABLE_PATH) {
  await page.goto(address)
  await page.locator('#results').waitFor()
}

export const choose = (page, label, content) =>
  page
    .getByLabel(label)
    .setInputFiles({ name: 'mine.csv', mimeType: 'text/csv', buffer: Buffer.from(content) })

export async function download(page, name) {
  const link = page.getByRole('link', { name })
  const [file] = await Promise.all([page.waitForEvent('download'), link.click()])
  return readFileSync(await file.path())
}
