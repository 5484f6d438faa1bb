// The record that a visitor can change, and the model's answer to it.
import { element, fill } from './views.js'

/** @typedef {Awaited<ReturnType<import('./worker.js').Calls['fit']>>} Fit */

const form = element('cells')
const rowInput = /** @type {HTMLInputElement} */ (element('row'))

/** @type {{engine: import('./jobs.js').Engine, fit: Fit, known: string}} */
let current
/** @type {symbol} the newest change; answers to older ones are dropped */
let newest

/** @param {number} at */
const field = (at) => /** @type {HTMLInputElement} */ (element(`cell-${at}`))

/** @type {(engine: import('./jobs.js').Engine, fit: Fit) => Promise<void>} */
export function showRecord(engine, fit) {
  current = { engine, fit, known: '' }
  fill('cells', 'fields.html', fit)
  Object.assign(rowInput, { max: fit.rows, value: fit.firstRow + 1 })
  return loadRow()
}

async function loadRow() {
  if (!rowInput.value || !rowInput.validity.valid) return
  const record = await current.engine.call('record', rowInput.valueAsNumber - 1)
  for (const [at, { name }] of current.fit.fields.entries()) {
    field(at).value = record[name]
    moveSlider(at)
  }
  current.known = record[current.fit.target]
  await answer()
}

/** @param {number} at */
function moveSlider(at) {
  const { control, cells } = current.fit.fields[at]
  if (control !== 'slider') return
  const { value } = field(at)
  const position = cells.filter((cell) => Number(cell) < Number(value)).length
  Object.assign(element(`slider-${at}`), { value: position, ariaValueText: value })
}

async function answer() {
  const { engine, fit, known } = current
  const change = Symbol()
  newest = change
  element('answer').ariaBusy = 'true'
  const cells = fit.fields.map(({ name }, at) => [name, field(at).value])
  const found = await engine
    .call('assess', Object.fromEntries(cells))
    .catch(({ message }) => ({ error: message, reasons: [], notes: [] }))
  if (change !== newest) return
  const values = { ...found, target: fit.target, link: fit.view.link, known }
  fill('answer', 'answer.html', values)
  fill('reasons', 'reasons.html', values)
  element('answer').ariaBusy = 'false'
}

rowInput.addEventListener('input', loadRow)
form.addEventListener('input', ({ target }) => {
  const { type, dataset, valueAsNumber } = /** @type {HTMLInputElement} */ (target)
  const at = Number(dataset.field)
  if (type === 'range') field(at).value = current.fit.fields[at].cells[valueAsNumber]
  moveSlider(at)
  current.known = '' // it is no longer that row
  answer()
})
