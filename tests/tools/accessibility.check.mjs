// The playground under axe's rules, which include contrast and the names of controls.
import assert from 'node:assert/strict'
import axe from 'axe-core'
import { pageTest } from '../browser/session.mjs'
import { PATH, status } from '../browser/visitor.mjs'

async function audit(page) {
  await page.goto(PATH)
  await status(page)
  await page.evaluate(axe.source)
  const { violations, passes } = await page.evaluate('axe.run()')
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    [],
  )
  assert.ok(passes.some(({ id }) => id === 'color-contrast'))
}

pageTest('axe finds no fault on a desktop', audit)
pageTest('axe finds no fault on a phone', audit, {
  viewport: { width: 390, height: 720 },
  hasTouch: true,
  isMobile: true,
})
