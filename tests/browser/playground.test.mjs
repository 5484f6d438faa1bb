// The playground, used as a visitor would use it. BASIS_SCREENSHOT=file keeps a picture of it.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pageTest } from './session.mjs'

const PATH = '/examples/playground/index.html'

const status = (page) => page.locator('[role=status][aria-busy=false]').textContent()
const accuracy = async (page) => Number(/accuracy ([\d.]+)%/.exec(await status(page))[1])
const picture = (page) => page.locator('canvas').evaluate((canvas) => canvas.toDataURL())
const optionsOf = (select) =>
  select.evaluate(({ options }) => Array.from(options, ({ value }) => value))

/** Positions are fractions of the plot, from its top left. */
async function stroke(page, colour, from, to) {
  const { x, y, width, height } = await page.locator('canvas').boundingBox()
  await page.getByLabel(colour).check()
  await page.mouse.move(x + from[0] * width, y + from[1] * height)
  await page.mouse.down()
  await page.mouse.move(x + to[0] * width, y + to[1] * height, { steps: 8 })
  await page.mouse.up()
}

function strongestChannel(page, position) {
  return page.locator('canvas').evaluate((canvas, [across, down]) => {
    const { data } = canvas
      .getContext('2d')
      .getImageData(across * canvas.width, down * canvas.height, 1, 1)
    return ['red', 'green', 'blue'][data.indexOf(Math.max(...data.slice(0, 3)))]
  }, position)
}

pageTest('it opens from the disk with a fitted model', async (page) => {
  await page.goto(new URL(`../..${PATH}`, import.meta.url).href)
  assert.ok((await accuracy(page)) > 95)
  if (process.env.BASIS_SCREENSHOT) await page.screenshot({ path: process.env.BASIS_SCREENSHOT })
})

pageTest('every method learns every data set, each with a surface of its own', async (page) => {
  await page.goto(PATH)
  const [data, method] = [page.getByLabel('Data set'), page.getByLabel('Method')]
  const pictures = []
  for (const name of (await optionsOf(data)).filter((value) => value !== 'blank')) {
    await data.selectOption(name)
    for (const family of await optionsOf(method)) {
      await method.selectOption(family)
      assert.ok((await accuracy(page)) > 85, `${name}, ${family}: ${await status(page)}`)
      if (name === 'spirals') pictures.push(await picture(page))
    }
  }
  assert.equal(new Set(pictures).size, 6)
})

pageTest('the sliders refit, and work at both ends', async (page) => {
  await page.goto(PATH)
  for (const [name, end] of [
    ['Width', 'min'],
    ['Detail', 'min'],
    ['Penalty', 'max'],
  ]) {
    const slider = page.getByRole('slider', { name })
    const start = await slider.inputValue()
    await slider.fill(await slider.getAttribute(end))
    const worst = await accuracy(page)
    await slider.fill(await slider.getAttribute(end === 'min' ? 'max' : 'min'))
    assert.ok((await accuracy(page)) > worst, name)
    await slider.fill(start)
  }
})

pageTest('a drawing becomes a surface, and a file that Python opens', async (page) => {
  await page.goto(PATH)
  const button = page.getByRole('button', { name: 'Download' })
  await page.getByRole('button', { name: 'Clear' }).click()
  await stroke(page, 'blue', [0.1, 0.2], [0.4, 0.2])
  assert.match(await status(page), /at least two colours/)
  assert.ok(await button.isDisabled())
  await stroke(page, 'orange', [0.6, 0.2], [0.9, 0.2])
  await stroke(page, 'green', [0.1, 0.8], [0.4, 0.8])
  assert.equal(await accuracy(page), 100)

  // Just below each stroke, where there is surface but no point.
  const near = [
    [0.25, 0.23],
    [0.75, 0.23],
    [0.25, 0.83],
  ]
  const channels = await Promise.all(near.map((position) => strongestChannel(page, position)))
  assert.deepEqual(channels, ['blue', 'red', 'green'])

  const [download] = await Promise.all([page.waitForEvent('download'), button.click()])
  const cwd = mkdtempSync(join(tmpdir(), 'basis-'))
  try {
    await download.saveAs(join(cwd, download.suggestedFilename()))
    const rows = JSON.stringify(near.map(([across, down]) => [2 * across - 1, 1 - 2 * down]))
    const program = `${await page.locator('pre').textContent()}\nprint(*model.predict(${rows}))`
    const output = execFileSync('python3', ['-c', program], { cwd, encoding: 'utf8' })
    assert.equal(output, "['orange']\nblue orange green\n")
  } finally {
    rmSync(cwd, { recursive: true })
  }
})

pageTest('it fits a phone', async (page) => {
  await page.setViewportSize({ width: 360, height: 740 })
  await page.goto(PATH)
  await status(page)
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360)
})

pageTest('without the build, it says how to make it', async (page) => {
  await page.route('**/dist/basis.js', (route) => route.abort())
  await page.goto(PATH)
  assert.match(await page.getByRole('status').textContent(), /run make js/)
})
