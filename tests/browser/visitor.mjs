// What the tests of the playground read from its page.
export const PATH = '/examples/playground/index.html'
export const FROM_DISK = new URL(`../..${PATH}`, import.meta.url).href

export const status = (page) => page.locator('[role=status][aria-busy=false]').textContent()
export const count = async (page) => Number.parseInt(await status(page), 10)
export const press = (page, name) => page.getByRole('button', { name }).click()

/** The place on the screen of a position in fractions of the plot, from its top left. */
export async function onPlot(page, [across, down]) {
  const { x, y, width, height } = await page.locator('canvas').boundingBox()
  return [x + across * width, y + down * height]
}
