// Draws the points over the decision surface.
import { LABELS } from './datasets.js'

export const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'))
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'))

/** Each label's red, green and blue, as the style sheet gives them to its radio button. */
export const COLOURS = Object.fromEntries(
  LABELS.map((label) => {
    const button = /** @type {Element} */ (document.querySelector(`[value=${label}]`))
    return [label, Array.from(getComputedStyle(button).color.matchAll(/\d+/g), Number)]
  }),
)

/** @type {(points: import('./datasets.js').Point[], surface?: ImageData) => void} */
export function draw(points, surface) {
  pen.clearRect(0, 0, canvas.width, canvas.height)
  if (surface) {
    const small = new OffscreenCanvas(surface.width, surface.height)
    small.getContext('2d')?.putImageData(surface, 0, 0)
    pen.drawImage(small, 0, 0, canvas.width, canvas.height)
  }
  // A point is 4 pixels in radius on a desktop, and stays visible on a small plot.
  const radius = Math.max(8, (3 * canvas.width) / canvas.clientWidth)
  pen.strokeStyle = 'white'
  pen.lineWidth = radius / 4
  for (const { x, y, label } of points) {
    pen.fillStyle = `rgb(${COLOURS[label]})`
    pen.beginPath()
    pen.arc(((1 + x) * canvas.width) / 2, ((1 - y) * canvas.height) / 2, radius, 0, 2 * Math.PI)
    pen.fill()
    pen.stroke()
  }
}
