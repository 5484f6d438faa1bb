// A column's effect as a picture.
import { areaY, dot, lineY, plot, ruleX, ruleY, text } from '@observablehq/plot'

/** @typedef {import('./model.js').Chart} Chart */

const [BLUE, ORANGE, GREY] = ['#0072b2', '#c25400', '#aab2c0']
const FRAME = { width: 310, height: 200, marginRight: 22, style: 'font-size: 12px; color: #1d2433' }
const LEVELS = 10
const DOTS = 8

/**
 * Short, but a year stays 2007.
 * @param {number} value
 */
const tick = (value) =>
  value
    .toLocaleString('en', {
      notation: Math.abs(value) < 1e5 ? 'standard' : 'compact',
      maximumSignificantDigits: 6,
      useGrouping: false,
    })
    .replace('-', '−')

/** @param {Chart['points']} points */
function levels(points) {
  const shown = [...points].sort((one, other) => other.share - one.share).slice(0, LEVELS)
  shown.sort((one, other) => other.value - one.value)
  const names = shown.map(({ x }) => String(x ?? 'missing'))
  const y = (/** @type {unknown} */ _, /** @type {number} */ at) => at
  const label =
    shown.length < points.length ? `${LEVELS} commonest of ${points.length} levels` : null
  // Long names often differ only at their ends.
  const tickFormat = (/** @type {number} */ at) =>
    names[at].replace(/^(.{9}).{2,}(.{6})$/su, '$1…$2')
  return plot({
    ...FRAME,
    marginLeft: 14 + 7 * Math.min(16, Math.max(...names.map(({ length }) => length))),
    marginTop: 8,
    marginBottom: 36,
    x: { label, labelArrow: 'none', ticks: 3, tickFormat: tick, grid: true, inset: 6 },
    y: { type: 'point', label: null, tickSize: 0, tickFormat },
    marks: [
      ruleX([0], { stroke: GREY }),
      ruleY(shown, { y, x1: 'lower', x2: 'upper', stroke: BLUE, strokeWidth: 1.5 }),
      dot(shown, { y, x: 'value', fill: BLUE, r: 4 }),
    ],
  })
}

/** @param {Chart} chart */
function curve({ points, kind }) {
  const [known, gap] = [points.filter(({ x }) => x !== null), points.filter(({ x }) => x === null)]
  const band = { x: 'x', y1: 'lower', y2: 'upper' }
  const few = known.length <= DOTS
  const isTime = known[0]?.x instanceof Date
  const areWhole = few && known.every(({ x }) => Number.isInteger(x))
  const tickFormat = (/** @type {number} */ x) => (areWhole && x % 1 ? '' : tick(x))
  return plot({
    ...FRAME,
    marginLeft: 52,
    marginTop: 12,
    marginBottom: 36,
    x: {
      label: kind === 'duration' ? 'seconds' : null,
      labelArrow: 'none',
      ticks: 4,
      inset: few ? 14 : 0,
      ...(!isTime && { tickFormat }),
    },
    y: { label: null, ticks: 5, tickFormat: tick, grid: true },
    marks: [
      ruleY([0], { stroke: GREY }),
      few
        ? ruleX(known, { ...band, stroke: BLUE, strokeWidth: 1.5 })
        : areaY(known, { ...band, fill: BLUE, fillOpacity: 0.16 }),
      few
        ? dot(known, { x: 'x', y: 'value', fill: BLUE, r: 4 })
        : lineY(known, { x: 'x', y: 'value', stroke: BLUE, strokeWidth: 2 }),
      ruleY(gap, { y: 'value', stroke: ORANGE, strokeDasharray: '4 3' }),
      text(gap, { y: 'value', text: () => 'missing', frameAnchor: 'right', dy: -8, fill: ORANGE }),
    ],
  })
}

/**
 * The address of an image, as the report's template takes it.
 * @param {Chart} chart
 */
export function pictureOf(chart) {
  const { points } = chart
  const picture = points.some(({ x }) => typeof x === 'string') ? levels(points) : curve(chart)
  // XML has no way to spell most control characters, which a level may hold.
  const svg = new XMLSerializer().serializeToString(picture).replace(/\p{Cc}/gu, ' ')
  return `data:image/svg+xml,${encodeURIComponent(svg)}`
}
