/**
 * @typedef {{x: number, y: number, label: string}} Point both coordinates run from -1 to 1
 * @typedef {import('@wlearn/basis').BasisClassifier} Classifier
 * @typedef {import('@wlearn/basis').ClassifierParams} Params
 */

const LABELS = ['blue', 'orange', 'green']
const GRID_SIDE = 140
const BRUSH_SPACING = 0.05

const form = /** @type {HTMLFormElement} */ (document.querySelector('form'))
const statusLine = /** @type {HTMLElement} */ (document.querySelector('[role=status]'))
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'))
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'))

// ---- Data sets ----

/** @type {(radius: number, angle: number, label: number) => number[]} */
const polar = (radius, angle, label) => [radius * Math.cos(angle), radius * Math.sin(angle), label]

/** @type {Record<string, (index: number, u: number, v: number) => number[]>} [x, y, class] */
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

/** @type {(name: string) => Point[]} */
function dataSet(name) {
  if (!(name in SHAPES)) return []
  let seed = 1
  const uniform = () => {
    seed = (seed * 48271) % 2147483647
    return seed / 2147483647
  }
  const noise = () => 0.09 * (uniform() - uniform())
  return Array.from({ length: 360 }, (_, index) => {
    const [x, y, label] = SHAPES[name](index, uniform(), uniform())
    return { x: x + noise(), y: y + noise(), label: LABELS[label] }
  })
}

// ---- The model ----

/** @type {Record<string, (detail: number) => Params>} detail is about 1 / the size of a feature */
const FAMILIES = {
  rff: (detail) => ({ method: 'rff', gamma: detail ** 2 }),
  nystrom: (detail) => ({ method: 'nystrom', kernel: 'rbf', gamma: detail ** 2 }),
  matern: (detail) => ({ method: 'nystrom', kernel: 'matern32', gamma: detail ** 2 }),
  elm: (detail) => ({ method: 'elm', scale: 2 * detail }),
  swim: (detail) => ({ method: 'elm', sampling: 'swim', scale: detail / 2 }),
  rvfl: (detail) => ({ method: 'rvfl', activation: 'relu', scale: detail }),
}

/** @returns {Params} */
function chosenParams() {
  return {
    ...FAMILIES[form.family.value](2 ** form.detail.valueAsNumber),
    nComponents: Math.round(2 ** form.width.valueAsNumber),
    readout: 'ridge',
    alpha: 10 ** form.penalty.valueAsNumber,
  }
}

/** @param {Params} params */
function showParams({ nComponents, gamma, scale, alpha }) {
  /** @param {unknown} value */
  const short = (value) => Number(Number(value).toPrecision(2))
  for (const [name, text] of Object.entries({
    width: `${nComponents} components`,
    detail: gamma ? `gamma ${short(gamma)}` : `scale ${short(scale)}`,
    penalty: `alpha ${short(alpha)}`,
  })) {
    form.querySelector(`#${name}-value`)?.replaceChildren(text)
  }
}

/** @type {(model: Classifier, points: Point[]) => string} */
function fitAndDescribe(model, points) {
  const X = points.map(({ x, y }) => [x, y])
  const labels = points.map(({ label }) => label)
  if (new Set(labels).size < 2) return 'Draw points in at least two colours.'
  const start = performance.now()
  model.fit(X, labels)
  const milliseconds = (performance.now() - start).toFixed(1)
  const accuracy = (100 * model.score(X, labels)).toFixed(1)
  return `${points.length} points fitted in ${milliseconds} ms.\nTraining accuracy ${accuracy}%.`
}

// ---- The plot ----

const COLOURS = Object.fromEntries(
  LABELS.map((label) => {
    const { color } = getComputedStyle(/** @type {Element} */ (form.querySelector(`.${label}`)))
    return [label, Array.from(color.matchAll(/\d+/g), Number)]
  }),
)

/** The centre of each pixel of the surface, from the top left. */
const GRID = {
  rows: GRID_SIDE ** 2,
  cols: 2,
  data: Float64Array.from({ length: 2 * GRID_SIDE ** 2 }, (_, index) => {
    const pixel = index >> 1
    const along = index % 2 ? GRID_SIDE - 1 - Math.floor(pixel / GRID_SIDE) : pixel % GRID_SIDE
    return (2 * along + 1) / GRID_SIDE - 1
  }),
}

/**
 * The winning class gives a pixel its colour, and its lead over the next class the strength.
 * @param {Classifier} model
 */
function drawSurface(model) {
  const colours = Array.from(model.labels, (label) => COLOURS[String(label)])
  const scores = model.decisionFunction(GRID)
  const image = new ImageData(GRID_SIDE, GRID_SIDE)
  for (let pixel = 0; pixel < GRID.rows; pixel++) {
    const row =
      colours.length === 2
        ? Float64Array.of(0, scores[pixel])
        : scores.subarray(pixel * colours.length, (pixel + 1) * colours.length)
    const [best, next] = row.slice().sort().reverse()
    image.data.set(colours[row.indexOf(best)], 4 * pixel)
    image.data[4 * pixel + 3] = 100 * Math.tanh(2.5 * (best - next))
  }
  const small = new OffscreenCanvas(GRID_SIDE, GRID_SIDE)
  small.getContext('2d')?.putImageData(image, 0, 0)
  pen.drawImage(small, 0, 0, canvas.width, canvas.height)
}

/** @param {Point[]} points */
function drawPoints(points) {
  pen.strokeStyle = 'white'
  pen.lineWidth = 2
  for (const { x, y, label } of points) {
    pen.fillStyle = `rgb(${COLOURS[label]})`
    pen.beginPath()
    pen.arc(((1 + x) * canvas.width) / 2, ((1 - y) * canvas.height) / 2, 8, 0, 2 * Math.PI)
    pen.fill()
    pen.stroke()
  }
}

// ---- The controls ----

let points = dataSet(form.data.value)
/** @type {Classifier | undefined} */
let shown
let pendingFrame = 0

async function refit() {
  const params = chosenParams()
  const model = await basis.BasisClassifier.create(params)
  shown?.dispose()
  shown = model
  showParams(params)
  statusLine.textContent = fitAndDescribe(model, points)
  pen.clearRect(0, 0, canvas.width, canvas.height)
  if (model.isFitted) drawSurface(model)
  drawPoints(points)
}

/** Events can come faster than fits, so they share one fit per frame. */
function refitSoon() {
  statusLine.ariaBusy = 'true'
  cancelAnimationFrame(pendingFrame)
  pendingFrame = requestAnimationFrame(async () => {
    try {
      await refit()
    } catch (error) {
      statusLine.textContent = String(error)
    }
    form.download.disabled = !shown?.isFitted
    statusLine.ariaBusy = 'false'
  })
}

/** @param {PointerEvent} event */
function paint(event) {
  if (event.buttons !== 1) return
  const x = (2 * event.offsetX) / canvas.clientWidth - 1
  const y = 1 - (2 * event.offsetY) / canvas.clientHeight
  const last = points.at(-1)
  const crowded = last && Math.hypot(x - last.x, y - last.y) < BRUSH_SPACING
  if ((event.type === 'pointermove' && crowded) || Math.max(Math.abs(x), Math.abs(y)) > 1) return
  points.push({ x, y, label: form.brush.value })
  refitSoon()
}

function loadDataSet() {
  points = dataSet(form.data.value)
  refitSoon()
}

function download() {
  const bytes = /** @type {Uint8Array<ArrayBuffer>} */ (shown?.save())
  const href = URL.createObjectURL(new Blob([bytes]))
  Object.assign(document.createElement('a'), { href, download: 'playground.wlrn' }).click()
  URL.revokeObjectURL(href)
}

canvas.addEventListener('pointerdown', paint)
canvas.addEventListener('pointermove', paint)
form.data.addEventListener('input', loadDataSet)
form.model.addEventListener('input', refitSoon)
form.download.addEventListener('click', download)
form.clear.addEventListener('click', () => {
  form.data.value = 'blank'
  loadDataSet()
})
// Without the build, the page keeps the status line that says how to make it.
if ('basis' in globalThis) refitSoon()
