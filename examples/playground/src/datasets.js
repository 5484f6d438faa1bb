// The points that the page starts with.

/** @typedef {{x: number, y: number, label: string}} Point both coordinates run from -1 to 1 */

export const LABELS = ['blue', 'orange', 'green']

/** @type {(radius: number, angle: number, label: number) => number[]} */
const polar = (radius, angle, label) => [radius * Math.cos(angle), radius * Math.sin(angle), label]

/** @typedef {(index: number, u: number, v: number) => number[]} Shape gives [x, y, class] */

/** @type {Record<string, Shape>} */
const SHAPES = {
  spirals: (i, u) => polar(0.1 + 0.8 * u, 5.5 * u + (2 * Math.PI * (i % 3)) / 3, i % 3),
  rings: (i, u) => polar(0.15 + 0.33 * (i % 3), 2 * Math.PI * u, i % 3),
  moons(i, u) {
    const side = i % 2 ? -1 : 1
    const [x, y] = polar(0.56, Math.PI * u, 0)
    return [side * (x - 0.28), side * (y - 0.14), i % 2]
  },
  checks: (_, u, v) => [1.8 * u - 0.9, 1.8 * v - 0.9, (Math.floor(3 * u) + Math.floor(3 * v)) % 2],
}

/** @type {(shape: Shape) => Point[]} */
function sample(shape) {
  let seed = 1
  const uniform = () => {
    seed = (seed * 48271) % 2147483647
    return seed / 2147483647
  }
  const noise = () => 0.09 * (uniform() - uniform())
  return Array.from({ length: 360 }, (_, index) => {
    const [x, y, label] = shape(index, uniform(), uniform())
    return { x: x + noise(), y: y + noise(), label: LABELS[label] }
  })
}

/** @returns {Record<string, Point[]>} */
export function dataSets() {
  const sampled = Object.entries(SHAPES).map(([name, shape]) => [name, sample(shape)])
  return { ...Object.fromEntries(sampled), blank: [] }
}
