// Joins the controls, the plot and the worker.
import { dataSets } from './datasets.js'
import { Fitter } from './fitter.js'
import { COLOURS, canvas, draw } from './plot.js'
import { chosenParams, showParams } from './settings.js'
import { watchStrokes } from './strokes.js'

const form = /** @type {HTMLFormElement} */ (document.querySelector('form'))
const statusLine = /** @type {HTMLElement} */ (document.querySelector('[role=status]'))

/** Each keeps what was drawn on it. An edit replaces the array, so that `history` can share it. */
const sets = dataSets()
/** @type {{name: string, points: import('./datasets.js').Point[]}[]} as before each edit */
const history = []
/** @type {import('./worker.js').Result | undefined} */
let shown
/** Whether Download was pressed before the newest fit had come. */
let downloadWaits = false

const fitter = new Fitter(show)

/** @type {(outcome: import('./fitter.js').Outcome, isNewest: boolean) => void} */
function show(outcome, isNewest) {
  shown = typeof outcome === 'string' ? undefined : outcome
  draw(sets[form.data.value], shown?.surface)
  if (!isNewest) return
  statusLine.textContent = typeof outcome === 'string' ? outcome : describe(outcome)
  statusLine.ariaBusy = 'false'
  form.download.disabled = !shown
  showParams(form, shown?.nComponents)
  if (downloadWaits) download()
}

/** @param {import('./worker.js').Result} result */
function describe({ count, milliseconds, accuracy }) {
  return (
    `${count} points fitted in ${Math.ceil(milliseconds)} ms.\n` +
    `Training accuracy ${(100 * accuracy).toFixed(1)}%.`
  )
}

/** Shows the points at once, over the last surface until the next one is ready. */
function refit() {
  const points = sets[form.data.value]
  form.undo.disabled = history.length === 0
  if (new Set(points.map(({ label }) => label)).size < 2) {
    fitter.forget()
    const count = `${points.length} ${points.length === 1 ? 'point' : 'points'}`
    return show(`${count}.\nDraw in at least two colours.`, true)
  }
  statusLine.textContent = `Fitting ${points.length} points…`
  statusLine.ariaBusy = 'true'
  showParams(form)
  draw(points, shown?.surface)
  fitter.fit({ points, params: chosenParams(form), colours: COLOURS })
}

/** @param {string} name */
function open(name) {
  form.data.value = name
  fitter.forget()
  shown = undefined
  refit()
}

/** A data set that was cleared comes back when it is picked again. */
function pick() {
  const name = form.data.value
  if (sets[name].length === 0) sets[name] = dataSets()[name]
  open(name)
}

/** @param {string} name */
function remember(name) {
  history.push({ name, points: sets[name] })
}

function undo() {
  const before = history.pop()
  if (!before) return
  sets[before.name] = before.points
  if (before.name === form.data.value) refit()
  else open(before.name)
}

function clear() {
  const name = form.data.value
  if (sets[name].length > 0) remember(name)
  sets[name] = []
  refit()
}

function download() {
  downloadWaits = statusLine.ariaBusy === 'true'
  if (downloadWaits || !shown) return
  const href = URL.createObjectURL(new Blob([shown.file]))
  Object.assign(document.createElement('a'), { href, download: 'playground.wlrn' }).click()
  URL.revokeObjectURL(href)
}

watchStrokes(canvas, {
  fingerDraws: () => form.finger.checked,
  begin: () => remember(form.data.value),
  extend(positions) {
    const added = positions.map((position) => ({ ...position, label: form.brush.value }))
    sets[form.data.value] = [...sets[form.data.value], ...added]
    refit()
  },
  retract: undo,
})
form.data.addEventListener('input', pick)
form.model.addEventListener('input', refit)
form.undo.addEventListener('click', undo)
form.clear.addEventListener('click', clear)
form.download.addEventListener('click', download)
document.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
  if (key === 'z' && (ctrlKey || metaKey)) undo()
})
open(form.data.value)
