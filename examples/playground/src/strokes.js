// Turns pointers on the plot into strokes, and leaves swipes and pinches to the browser.

/**
 * @typedef {{x: number, y: number}} Position
 * @typedef {object} Brush
 * @property {() => boolean} fingerDraws whether a finger's drag is a stroke, and not a swipe
 * @property {() => void} begin
 * @property {(positions: Position[]) => void} extend
 * @property {() => void} retract takes the stroke back, since it was the start of a gesture
 */

const SPACING = 0.05

/** @type {(from: Position, to: Position) => number} */
const distance = (from, to) => Math.hypot(to.x - from.x, to.y - from.y)

/**
 * Evenly spaced, so that a stroke has the same points however few events report it.
 * @type {(from: Position, to: Position) => Position[]}
 */
function stepsBetween(from, to) {
  const steps = distance(from, to) / SPACING
  return Array.from({ length: Math.floor(steps) }, (_, step) => ({
    x: from.x + ((to.x - from.x) * (step + 1)) / steps,
    y: from.y + ((to.y - from.y) * (step + 1)) / steps,
  }))
}

/** @type {(plot: HTMLElement, brush: Brush) => void} */
export function watchStrokes(plot, brush) {
  /** @type {{id: number, last: Position, draws: boolean} | undefined} the press that began here */
  let press

  /** @param {PointerEvent} event */
  const positionOf = ({ offsetX, offsetY }) => ({
    x: (2 * offsetX) / plot.clientWidth - 1,
    y: 1 - (2 * offsetY) / plot.clientHeight,
  })

  /** @param {Position} position */
  function begin(position) {
    brush.begin()
    brush.extend([position])
  }

  function abandon() {
    if (press?.draws) brush.retract()
    press = undefined
  }

  // A second finger makes a pinch, even if it lands beside the plot.
  document.addEventListener('pointerdown', ({ isPrimary }) => isPrimary || abandon())
  plot.addEventListener('pointercancel', abandon)

  plot.addEventListener('pointerdown', (event) => {
    if (!event.isPrimary || event.button !== 0) return
    const draws = event.pointerType !== 'touch' || brush.fingerDraws()
    press = { id: event.pointerId, last: positionOf(event), draws }
    plot.setPointerCapture(event.pointerId)
    if (draws) begin(press.last)
  })

  plot.addEventListener('pointermove', (event) => {
    if (press?.id !== event.pointerId || !press.draws) return
    const steps = stepsBetween(press.last, positionOf(event))
    press.last = steps.at(-1) ?? press.last
    const inside = steps.filter(({ x, y }) => Math.abs(x) <= 1 && Math.abs(y) <= 1)
    if (inside.length > 0) brush.extend(inside)
  })

  plot.addEventListener('pointerup', (event) => {
    if (press?.id !== event.pointerId) return
    const tapped = !press.draws && distance(press.last, positionOf(event)) < 2 * SPACING
    if (tapped) begin(press.last)
    press = undefined
  })
}
