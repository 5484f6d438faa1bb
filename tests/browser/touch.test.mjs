// The playground on a phone, under Chromium's own handling of fingers.
import assert from 'node:assert/strict'
import { pageTest } from './session.mjs'
import { count, onPlot, PATH, press, status } from './visitor.mjs'

/** Each finger has a start and an end on the plot. They land one after another, then move. */
async function gesture(page, ...fingers) {
  const paths = await Promise.all(
    fingers.map((ends) => Promise.all(ends.map((end) => onPlot(page, end)))),
  )
  const at = (share) =>
    paths.map(([[x0, y0], [x1, y1]], id) => ({
      id,
      x: x0 + share * (x1 - x0),
      y: y0 + share * (y1 - y0),
    }))
  const browser = await page.context().newCDPSession(page)
  const send = (type, touchPoints) =>
    browser.send('Input.dispatchTouchEvent', { type, touchPoints })
  for (const id of fingers.keys()) await send('touchStart', at(0).slice(0, id + 1))
  for (let step = 1; step <= 6; step++) await send('touchMove', at(step / 6))
  await send('touchEnd', [])
}

const line = (x0, y0, x1, y1) => [
  [x0, y0],
  [x1, y1],
]
const pinch = (page) => gesture(page, line(0.4, 0.5, 0.1, 0.5), line(0.6, 0.5, 0.9, 0.5))
const tap = async (page, position) => page.touchscreen.tap(...(await onPlot(page, position)))

async function assertInView(page) {
  const screen = page.viewportSize()
  for (const part of [page.locator('canvas'), page.getByRole('status')]) {
    const { x, y, width, height } = await part.boundingBox()
    assert.ok(x >= 0 && x + width <= screen.width && y >= 0 && y + height <= screen.height + 0.5)
  }
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), screen.width)
}

for (const viewport of [
  { width: 390, height: 720 },
  { width: 740, height: 340 },
]) {
  const phoneTest = (name, run) =>
    pageTest(
      `${viewport.width} × ${viewport.height}: ${name}`,
      async (page) => {
        await page.goto(PATH)
        await press(page, 'Clear')
        await run(page)
      },
      { viewport, hasTouch: true, isMobile: true },
    )

  phoneTest('taps add points, and the plot and its status stay in view', async (page) => {
    await tap(page, [0.2, 0.2])
    assert.match(await status(page), /^1 point\.\n.*two colours/)
    await assertInView(page)
    await page.getByLabel('orange').tap()
    await tap(page, [0.8, 0.8])
    assert.match(await status(page), /^2 points.*\n.*accuracy 100/)
    await page.locator('#program').scrollIntoViewIfNeeded()
    await assertInView(page)
  })

  phoneTest('a swipe scrolls and a pinch zooms, and neither adds a point', async (page) => {
    await gesture(page, line(0.1, 0.5, 0.9, 0.5))
    await gesture(page, line(0.5, 0.9, 0.5, 0.3))
    await page.waitForFunction('scrollY > 0')
    await pinch(page)
    await page.waitForFunction('visualViewport.scale > 1')
    assert.equal(await count(page), 0)
  })

  phoneTest('a swipe can be set to draw, and a pinch still adds nothing', async (page) => {
    await page.getByLabel('A swipe on the plot draws').tap()
    await gesture(page, line(0.5, 0.9, 0.5, 0.39))
    assert.deepEqual([await count(page), await page.evaluate('scrollY')], [21, 0])
    await pinch(page)
    await page.waitForFunction('visualViewport.scale > 1')
    assert.equal(await count(page), 21)
  })
}
