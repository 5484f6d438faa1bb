// Joins the file, the choices, the workers and the results.
import sample from '../../penguins.csv'
import { pictureOf } from './charts.js'
import { Jobs } from './jobs.js'
import { showRecord } from './record.js'
import { counted, element, fill } from './views.js'
import './style.css'

const readingForm = /** @type {HTMLFormElement} */ (element('reading'))
const choicesForm = /** @type {HTMLFormElement} */ (element('choices'))
const [fitting, scoring] = [new Jobs(element('source')), new Jobs(element('scoring'))]

const SAMPLE = new File([sample], 'penguins.csv')
const SAMPLE_TARGET = 'body_mass_g'
// Parsed cells take about ten times a file's size, and a tab may not have much more memory.
const MAX_MEGABYTES = 200

let file = SAMPLE
/** @type {string[]} the columns that have a name */
let names = []
/** @type {{engine: import('./jobs.js').Engine, file: Uint8Array} | undefined} */
let model

/** @returns {import('./csv.js').Reading} */
function reading() {
  const { charset, separator, headerRow } = readingForm
  const given = headerRow.value &&
    headerRow.validity.valid && { headerRow: headerRow.valueAsNumber }
  return { encoding: charset.value, separator: separator.value, ...given }
}

/**
 * In WebKit, a worker of a page on the disk cannot read a file itself.
 * @param {File} chosen
 */
function bytesOf(chosen) {
  if (chosen.size <= MAX_MEGABYTES * 1e6) return chosen.arrayBuffer()
  throw new Error(`This page reads up to ${MAX_MEGABYTES} MB. The command wlearn-basis reads more.`)
}

const checkboxes = () => Array.from(element('inputs').querySelectorAll('input'))

/** @type {(id: string, content?: Blob) => void} */
function offer(id, content) {
  const link = /** @type {HTMLAnchorElement} */ (element(id))
  URL.revokeObjectURL(link.href)
  link.hidden = !content
  if (content) link.href = URL.createObjectURL(content)
}

function forgetScores() {
  scoring.cancel('')
  element('scored').replaceChildren()
  offer('predictions')
}

/** Results are shown only beside the table and the choices that made them. */
function forgetModel() {
  model?.engine.end()
  model = undefined
  element('results').hidden = true
  forgetScores()
}

/** @param {File} chosen */
async function open(chosen) {
  file = chosen
  forgetModel()
  element('preview').replaceChildren()
  element('credit').hidden = file !== SAMPLE
  choicesForm.hidden = true
  await fitting.run(`Reading ${file.name}…`, async (engine) => {
    const preview = await engine.call('open', { bytes: await bytesOf(file), reading: reading() })
    names = preview.names.filter(Boolean)
    const size = `${counted(preview.count, 'row')}, ${counted(names.length, 'column')}`
    fill('preview', 'preview.html', { preview, title: file.name, size })
    fill('inputs', 'inputs.html', { names })
    const options = names.map((name) => new Option(name, name))
    choicesForm.column.replaceChildren(new Option('Choose…', ''), ...options)
    choicesForm.hidden = false
    return { done: 'Pick the column to predict, and press Fit.' }
  })
  if (choicesForm.hidden) element('reading-details').setAttribute('open', '')
}

function fit() {
  forgetModel()
  const [target, task, effort] = ['column', 'task', 'effort'].map((name) => choicesForm[name].value)
  const used = checkboxes().map(({ checked }) => checked)
  const inputs = names.filter((name, at) => used[at] && name !== target)
  const started = performance.now()
  return fitting.run(`Fitting ${target}…`, async (engine) => {
    if (inputs.length === 0) throw new Error('No column is left to predict from.')
    const choices = { target, inputs, task, effort }
    const result = await engine.call('fit', {
      bytes: await bytesOf(file),
      reading: reading(),
      choices,
    })
    const charts = result.view.charts.map((chart) => ({ ...chart, image: pictureOf(chart) }))
    fill('report', 'report.html', { ...result.view, charts })
    offer('model', new Blob([result.file]))
    await showRecord(engine, result)
    model = { engine, file: result.file }
    element('results').hidden = false

    const { classifies, rows, leftOut } = result
    const seconds = ((performance.now() - started) / 1000).toFixed(1)
    const done =
      `${classifies ? 'Classification' : 'Regression'} of ${target}, ` +
      `from ${counted(rows - leftOut, 'row')}, in ${seconds}\u00a0s.` +
      (leftOut ? ` Left out ${counted(leftOut, 'row')} with no ${target}.` : '')
    return { done, keep: true }
  })
}

/** @param {File} second */
function score(second) {
  if (!model) return
  forgetScores()
  // This file's header is found by the model's columns.
  const { headerRow: _, ...rest } = reading()
  const request = { reading: rest, model: model.file }
  scoring.run(`Predicting for ${second.name}…`, async (engine) => {
    const { preview, notes, csv } = await engine.call('score', {
      ...request,
      bytes: await bytesOf(second),
    })
    fill('scored', 'preview.html', { preview, notes, title: second.name })
    offer('predictions', new Blob([csv], { type: 'text/csv' }))
    return { done: `Predicted ${counted(preview.count, 'row')}.` }
  })
}

/** @param {File} chosen */
function openNew(chosen) {
  readingForm.reset()
  choicesForm.task.value = ''
  element('source').scrollIntoView({ block: 'nearest' })
  open(chosen)
}

for (const [id, use] of Object.entries({ file: openNew, second: score })) {
  const input = /** @type {HTMLInputElement} */ (element(id))
  input.addEventListener('change', () => {
    const chosen = input.files?.[0]
    input.value = '' // so that the same file, once mended, can be chosen again
    if (chosen) use(chosen)
  })
}

/** @param {Event} event */
const dropZone = ({ target }) =>
  element(element('scoring').contains(/** @type {Node} */ (target)) ? 'scoring' : 'source')

/** @param {HTMLElement} [zone] */
function highlight(zone) {
  for (const each of ['source', 'scoring'].map(element))
    each.classList.toggle('drop', each === zone)
}

document.addEventListener('dragover', (event) => {
  if (!event.dataTransfer?.types.includes('Files')) return
  event.preventDefault()
  highlight(dropZone(event))
})
document.addEventListener('dragleave', () => highlight())
document.addEventListener('drop', (event) => {
  const dropped = event.dataTransfer?.files[0]
  highlight()
  if (!dropped) return
  event.preventDefault()
  if (dropZone(event).id === 'scoring') score(dropped)
  else openNew(dropped)
})

document.addEventListener('submit', (event) => event.preventDefault())
readingForm.addEventListener('change', () => open(file))
choicesForm.addEventListener('submit', fit)
choicesForm.addEventListener('change', () => {
  forgetModel()
  fitting.cancel('Press Fit when you are ready.')
})

open(SAMPLE).then(() => {
  if (choicesForm.hidden) return
  choicesForm.column.value = SAMPLE_TARGET
  return fit()
})
