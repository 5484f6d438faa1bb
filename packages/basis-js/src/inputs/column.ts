// One column of cells, sorted by JavaScript type. What the cells mean is for the engine to say.
import { invalid } from '../base/errors.js'
import { show, tagOf } from '../base/values.js'
import type { Grid } from './grid.js'

/** As basis_column. Without data or codes, every cell is missing. */
export interface Column {
  type: number
  data?: Float64Array | BigInt64Array | undefined
  codes?: Int32Array | undefined
  texts?: Map<string, number> | undefined
}

const NO_TEXT = -1

export function readColumn(grid: Grid, col: number, owner: string): Column {
  const { rows, cell } = grid
  let data: Float64Array | undefined
  let codes: Int32Array | undefined
  let texts: Map<string, number> | undefined
  let numbers = false
  let booleans = false
  let times = false
  let rounded = false
  for (let row = 0; row < rows; row++) {
    const value = cell(row, col)
    if (isMissing(value)) continue
    if (typeof value === 'string') {
      codes ??= new Int32Array(rows).fill(NO_TEXT)
      texts ??= new Map()
      if (!texts.has(value)) texts.set(value, texts.size)
      codes[row] = texts.get(value) as number
      continue
    }
    data ??= new Float64Array(rows).fill(Number.NaN)
    if (typeof value === 'number' || typeof value === 'bigint') numbers = true
    else if (typeof value === 'boolean') booleans = true
    else if (isDate(value)) times = true
    else {
      throw invalid(
        `${owner} has the value ${show(value)} at row ${row}, column ${show(grid.names?.[col] ?? col)}; ` +
          'a cell must be a number, a boolean, text, a Date or null',
      )
    }
    data[row] = typeof value === 'object' ? Number(value) / 1000 : Number(value)
    rounded ||= typeof value === 'bigint' && !Number.isSafeInteger(data[row])
  }
  // A column's numbers have one type, so among other numbers a date goes as its ISO text.
  if (times && (numbers || booleans)) return readColumn(respelt(grid, dateAsText), col, owner)
  const type = times ? BASIS_TIMES : booleans && !numbers ? BASIS_BOOLEANS : BASIS_NUMBERS
  return (rounded && asInt64(grid, col, owner)) || { type, data, codes, texts }
}

/** Bigints that doubles would confuse, such as ids. An int64 has no NaN, so gaps are blank text. */
function asInt64(grid: Grid, col: number, owner: string): Column | undefined {
  const data = new BigInt64Array(grid.rows)
  for (let row = 0; row < grid.rows; row++) {
    const value = grid.cell(row, col)
    if (isMissing(value) || typeof value === 'string') continue
    if (typeof value !== 'bigint' && !Number.isInteger(value)) return undefined
    data[row] = BigInt(value as bigint)
    if (data[row] !== BigInt(value as bigint)) return undefined
  }
  const textOf = (cell: unknown) => (isMissing(cell) ? '' : typeof cell === 'string' ? cell : null)
  return { ...readColumn(respelt(grid, textOf), col, owner), data }
}

export function respelt(grid: Grid, spell: (cell: unknown) => unknown): Grid {
  return { ...grid, cell: (row, col) => spell(grid.cell(row, col)) }
}

function isMissing(value: unknown): boolean {
  return value === null || value === undefined || Number.isNaN(value)
}

function isDate(value: unknown): value is Date {
  return tagOf(value) === 'Date'
}

function dateAsText(value: unknown): unknown {
  return isDate(value) ? value.toJSON() : value
}
