// Reads files, fits and predicts, away from the page's thread.
import { BasisClassifier, BasisRegressor, inspectTarget, load } from '@wlearn/basis'
import { columnsOf, readTable, toCsv } from './csv.js'
import { assess, resultsOf, viewOf } from './model.js'

/**
 * @typedef {import('./csv.js').Reading} Reading
 * @typedef {import('./csv.js').Table} Table
 * @typedef {import('./model.js').Model} Model
 * @typedef {object} Choices
 * @property {string} target
 * @property {string[]} inputs
 * @property {string} task or "" to let the target decide
 * @property {import('@wlearn/basis').RegressorParams['effort']} effort
 * @typedef {typeof calls} Calls
 */

const PREVIEW_ROWS = 4
const OFFERED_CELLS = 100

/** @type {{table: Table, model: Model}} what this worker has fitted */
let fitted

/** @param {Table} table */
const previewOf = ({ names, rows }) => ({
  names,
  rows: rows.slice(0, PREVIEW_ROWS),
  count: rows.length,
})

/**
 * How a column's field is edited. A menu or a slider offers the column's own cells, since the model
 * reads the file's spelling. Any other column, of whatever kind, is typed.
 * @type {(kind: string, cells: string[]) => {control: 'menu' | 'slider' | 'text', cells: string[]}}
 */
function controlOf(kind, cells) {
  const distinct = [...new Set(cells)].filter((cell) => cell.trim())
  if (kind === 'category' && distinct.length <= OFFERED_CELLS) {
    return {
      control: 'menu',
      cells: distinct.sort(new Intl.Collator('en', { numeric: true }).compare),
    }
  }
  // This only puts cells in order. What they mean is still for the engine to say.
  const numbers = distinct.filter((cell) => Number.isFinite(Number(cell)))
  if (kind !== 'number' || numbers.length <= Math.max(2, 0.9 * distinct.length)) {
    return { control: 'text', cells: [] }
  }
  numbers.sort((one, other) => Number(one) - Number(other))
  const length = Math.min(numbers.length, OFFERED_CELLS)
  const step = (numbers.length - 1) / (length - 1)
  return {
    control: 'slider',
    cells: Array.from({ length }, (_, at) => numbers[Math.round(at * step)]),
  }
}

/**
 * Has the engine's messages, which count the rows that it was given from 0, count those of the file.
 * @type {<Result>(numbers: number[], run: () => Result) => Result}
 */
function placingErrors(numbers, run) {
  try {
    return run()
  } catch (error) {
    const { message } = /** @type {Error} */ (error)
    throw new Error(
      message
        .replace(/at row (\d+)/g, (_, row) => `at row ${numbers[row]}`)
        .replace(/list it in categorical.*/, 'leave it out under “Columns to use”'),
    )
  }
}

const calls = {
  /** @param {{bytes: ArrayBuffer, reading: Reading}} request */
  open: async ({ bytes, reading }) => previewOf(readTable(bytes, reading)),

  /** @param {{bytes: ArrayBuffer, reading: Reading, choices: Choices}} request */
  async fit({ bytes, reading, choices: { target, inputs, task, effort } }) {
    const table = readTable(bytes, reading)
    const found = await inspectTarget(columnsOf(table, [target])[target])
    const gaps = new Set(found.gaps)
    const kept = [...table.rows.keys()].filter((row) => !gaps.has(row))
    const known = { ...table, rows: kept.map((row) => table.rows[row]) }
    const classifies = (task || found.task) === 'classification'
    const X = columnsOf(known, inputs)
    const y = (classifies && found.labels) || columnsOf(known, [target])[target]
    const model = await (classifies ? BasisClassifier : BasisRegressor).create({ effort })
    /** @type {(stage: string, fraction: number) => void} */
    const onProgress = (stage, fraction) => postMessage({ stage, fraction })
    const numbers = kept.map((row) => table.numbers[row])
    placingErrors(numbers, () => model.fit(X, y, { onProgress }))
    fitted = { table, model }
    const view = viewOf(model)
    return {
      view,
      target,
      classifies,
      rows: table.rows.length,
      firstRow: kept[0],
      leftOut: gaps.size,
      fields: view.columns.map(({ name, kind }) => ({
        name,
        ...controlOf(kind, columnsOf(table, [name])[name]),
      })),
      file: /** @type {Uint8Array<ArrayBuffer>} */ (model.save()),
    }
  },

  /** @param {number} row */
  async record(row) {
    const { names, rows } = fitted.table
    return Object.fromEntries(names.map((name, at) => [name, rows[row][at]]))
  },

  /** @param {Record<string, string>} record */
  async assess(record) {
    try {
      return assess(fitted.model, record)
    } catch (error) {
      throw new Error(/** @type {Error} */ (error).message.replace(/ at row 0,/, ' in'))
    }
  },

  /** @param {{bytes: ArrayBuffer, reading: Reading, model: Uint8Array}} request */
  async score({ bytes, reading, model: saved }) {
    const model = /** @type {Model} */ (await load(saved))
    const inputs = model.report().columns.map(({ name }) => String(name))
    const table = readTable(bytes, reading, inputs)
    const X = columnsOf(table, inputs)
    const results = placingErrors(table.numbers, () => resultsOf(model, X))
    let stem = 'prediction'
    while (results.some(([suffix]) => table.names.includes(stem + suffix))) stem = `new_${stem}`
    const names = [...table.names, ...results.map(([suffix]) => stem + suffix)]
    const rows = table.rows.map((row, at) => [...row, ...results.map(([, all]) => String(all[at]))])
    // The preview starts with the results, which would otherwise be out of sight.
    const preview = {
      names: [...names.slice(table.names.length), ...table.names],
      rows: table.rows
        .slice(0, PREVIEW_ROWS)
        .map((row, at) => [...results.map(([, all]) => all[at]), ...row]),
      count: rows.length,
    }
    return { preview, notes: model.check(X).notes, csv: toCsv({ names, rows }) }
  },
}

addEventListener('message', async ({ data: { id, name, request } }) => {
  try {
    postMessage({ id, result: await calls[/** @type {keyof Calls} */ (name)](request) })
  } catch (error) {
    postMessage({ id, error: /** @type {Error} */ (error).message })
  }
})
