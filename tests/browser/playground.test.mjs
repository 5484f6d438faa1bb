// The playground, used as a visitor would use it. BASIS_SCREENSHOTS=folder keeps a picture.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { load } from '@wlearn/basis'
import { pageTest } from './session.mjs'
import { count, FROM_DISK, onPlot, PATH, press, status } from './visitor.mjs'

const accuracy = async (page) => Number(/accuracy ([\d.]+)%/.exec(await status(page))[1])
const picture = (page) => page.locator('canvas').evaluate((canvas) => canvas.toDataURL())
const optionsOf = (select) =>
  select.evaluate(({ options }) => Array.from(options, ({ value }) => value))

async function stroke(page, colour, from, to, steps = 8) {
  await page.getByLabel(colour).check()
  await page.mouse.move(...(await onPlot(page, from)))
  await page.mouse.down()
  await page.mouse.move(...(await onPlot(page, to)), { steps })
  await page.mouse.up()
}

async function openBlank(page) {
  await page.goto(PATH)
  await page.getByLabel('Data set').selectOption('blank')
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
  await page.goto(FROM_DISK)
  assert.ok((await accuracy(page)) > 95)
  const folder = process.env.BASIS_SCREENSHOTS
  if (folder) await page.screenshot({ path: `${folder}/playground.png` })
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
  assert.equal(new Set(pictures).size, 7)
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
  await openBlank(page)
  const button = page.getByRole('button', { name: 'Download' })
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
    const program = `${await page.locator('#program').textContent()}\nprint(*model.predict(${rows}))`
    const output = execFileSync('python3', ['-c', program], { cwd, encoding: 'utf8' })
    assert.equal(output, "['orange']\nblue orange green\n")
  } finally {
    rmSync(cwd, { recursive: true })
  }
})

pageTest("the install line is the README's", async (page) => {
  await page.goto(PATH)
  const readme = readFileSync(new URL('../../README.md', import.meta.url), 'utf8')
  assert.ok(readme.includes(`\n${await page.locator('#install').textContent()}\n`))
})

pageTest('a stroke has the same points however few events report it', async (page) => {
  await openBlank(page)
  await stroke(page, 'blue', [0.1, 0.2], [0.61, 0.2], 1)
  assert.equal(await count(page), 21)
  await stroke(page, 'orange', [0.1, 0.8], [0.61, 0.8], 13)
  assert.equal(await count(page), 42)
})

pageTest(
  'only the part of a stroke on the plot counts, and only if it began there',
  async (page) => {
    await openBlank(page)
    await stroke(page, 'blue', [0.9, 1.15], [0.5, 0.5])
    assert.equal(await count(page), 0)
    await stroke(page, 'blue', [0.5, 0.94], [0.5, 1.15])
    assert.equal(await count(page), 3)
  },
)

pageTest('a drawing outlasts other data sets, and Undo takes back each edit', async (page) => {
  await openBlank(page)
  await stroke(page, 'blue', [0.1, 0.2], [0.31, 0.2])
  await stroke(page, 'orange', [0.1, 0.8], [0.31, 0.8])
  assert.equal(await count(page), 18)
  const drawn = await picture(page)
  for (const [name, expected] of Object.entries({ moons: 360, rings: 360, blank: 18 })) {
    await page.getByLabel('Data set').selectOption(name)
    assert.equal(await count(page), expected)
  }
  await press(page, 'Clear')
  assert.equal(await count(page), 0)
  await press(page, 'Undo')
  assert.deepEqual([await count(page), await picture(page)], [18, drawn])
  await page.keyboard.press('Control+z')
  assert.equal(await count(page), 9)
  await page.getByLabel('Data set').selectOption('moons')
  await press(page, 'Undo')
  assert.equal(await count(page), 0)
  assert.ok(await page.getByRole('button', { name: 'Undo' }).isDisabled())
})

pageTest(
  'the page itself runs no WebAssembly, and drops a fit that Clear overtook',
  async (page) => {
    await page.addInitScript(() => {
      globalThis.WebAssembly = undefined
      const { postMessage } = Worker.prototype
      Worker.prototype.postMessage = function (request) {
        this.terminate = () => {} // however slow this machine is, the answer must come
        globalThis.answered = new Promise((resolve) => this.addEventListener('message', resolve))
        postMessage.call(this, request)
      }
    })
    await page.goto(PATH)
    assert.ok((await accuracy(page)) > 95)
    await page.evaluate(async () => {
      const form = document.querySelector('form')
      form.model.dispatchEvent(new Event('input'))
      form.clear.click()
      await globalThis.answered
    })
    assert.equal(await count(page), 0)
  },
)

pageTest(
  "Width shows the model's own figure, and the automatic model needs no sliders",
  async (page) => {
    await openBlank(page)
    await stroke(page, 'blue', [0.1, 0.2], [0.36, 0.2])
    await stroke(page, 'orange', [0.1, 0.8], [0.36, 0.8])
    const width = page.getByRole('slider', { name: 'Width' })
    await width.fill('9')
    for (const [family, expected] of Object.entries({ rff: 512, nystrom: 22 })) {
      await page.getByLabel('Method').selectOption(family)
      assert.equal(await count(page), 22)
      assert.equal(await page.locator('#width-value').textContent(), `${expected} components`)
    }
    await page.getByLabel('Method').selectOption('auto')
    assert.deepEqual([await accuracy(page), await width.isDisabled()], [100, true])
  },
)

pageTest('Clear empties the data set in view, and no other', async (page) => {
  await openBlank(page)
  const data = page.getByLabel('Data set')
  await stroke(page, 'blue', [0.1, 0.2], [0.31, 0.2])
  await data.selectOption('moons')
  await page.mouse.click(...(await onPlot(page, [0.5, 0.1])))
  assert.equal(await count(page), 361)
  await press(page, 'Clear')
  assert.equal(await count(page), 0)
  for (const [name, expected] of Object.entries({ blank: 9, moons: 360 })) {
    await data.selectOption(name)
    assert.equal(await count(page), expected)
  }
})

pageTest('Download during a fit waits for the new model', async (page) => {
  await openBlank(page)
  await stroke(page, 'blue', [0.1, 0.2], [0.18, 0.2])
  await stroke(page, 'orange', [0.1, 0.8], [0.18, 0.8])
  assert.equal(await count(page), 8)
  const [download, during] = await Promise.all([
    page.waitForEvent('download'),
    page.locator('form').evaluate((form) => {
      form.family.value = 'auto'
      form.model.dispatchEvent(new Event('input'))
      form.download.click()
      return document.querySelector('[role=status]').textContent
    }),
  ])
  assert.equal(during, 'Fitting 8 points…')
  const model = await load(readFileSync(await download.path()))
  assert.equal(model.getParams().method ?? 'auto', 'auto')
  // So few points get no kernel, and the model has no width.
  assert.equal(model.nComponents, 0)
  assert.equal(await page.locator('#width-value').textContent(), 'automatic')
})

pageTest('a fit that never ends gives way to the next', async (page) => {
  await page.goto(PATH)
  await status(page)
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype
    Worker.prototype.postMessage = () => {
      Worker.prototype.postMessage = postMessage
    }
  })
  await page.getByLabel('Method').selectOption('auto')
  const ended = page.workers()[0].waitForEvent('close')
  await page.getByLabel('Method').selectOption('nystrom')
  await ended
  assert.ok((await accuracy(page)) > 95)
})

pageTest('the focus ring of the dark button stands clear of it', async (page) => {
  await page.goto(PATH)
  await status(page)
  await page.getByRole('slider', { name: 'Penalty' }).press('Tab')
  const ring = await page.evaluate(() => {
    const { outline, outlineOffset } = getComputedStyle(document.activeElement)
    return [document.activeElement.name, outline, outlineOffset]
  })
  assert.deepEqual(ring, ['download', 'rgb(29, 36, 51) solid 2px', '2px'])
})

pageTest('without the build, it says how to make it', async (page) => {
  await page.route('**/dist/playground.js', (route) => route.abort())
  await page.goto(PATH)
  assert.match(await page.getByRole('status').textContent(), /run make js/)
})
