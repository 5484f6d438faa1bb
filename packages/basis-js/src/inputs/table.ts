// Finds the rows and columns of a caller's data, without looking at what the cells hold.
import { invalid } from '../base/errors.js'
import { isList, isRecord, listed, show } from '../base/values.js'

export interface Table {
  rows: number
  cols: number
  cell(row: number, col: number): unknown
  /** Every cell in row-major order, if the caller holds them so. */
  flat?: ArrayLike<unknown>
  /** The columns' names, if the rows are objects. */
  names?: readonly string[]
}

/** What a fitted model expects: rows that are objects are read by these names. */
export interface Columns {
  count: number
  names: readonly string[] | undefined
}

/** A list of single values is one column. */
export function vectorOrTable(values: unknown, name: string): Table {
  if (!isList(values) || isRow(values[0])) return table(values, name)
  return flatTable(values, values.length, 1)
}

export function table(values: unknown, name: string, expected?: Columns): Table {
  if (isRecord(values)) return matrixTable(values, name)
  if (!isList(values)) throw notTable(values, name)
  if (values.length === 0) return flatTable([], 0, expected?.count ?? 1)
  const first = values[0]
  if (isList(first)) return listTable(values, name, first.length)
  if (isRecord(first)) return recordTable(values, name, expected?.names)
  throw invalid(
    `${name} must be 2-D (rows by columns), but row 0 is ${show(first)}. ` +
      `Use ${name}.map((x) => [x]) for one column, or [${name}] for one row`,
  )
}

function isRow(value: unknown): boolean {
  return isList(value) || isRecord(value)
}

function flatTable(flat: ArrayLike<unknown>, rows: number, cols: number): Table {
  return { rows, cols, flat, cell: (row, col) => flat[row * cols + col] }
}

function matrixTable(matrix: Record<string, unknown>, name: string): Table {
  if ('indptr' in matrix || 'indices' in matrix) {
    throw invalid(`${name} is sparse; pass dense rows, or a dense {data, rows, cols}`)
  }
  const { data, rows, cols } = matrix
  if (!isList(data)) throw notTable(matrix, name)
  if (!isCount(rows) || !isCount(cols)) {
    throw invalid(
      `${name}.rows and ${name}.cols must be counts; got ${show(rows)} and ${show(cols)}`,
    )
  }
  if (data.length !== rows * cols) {
    throw invalid(
      `${name}.data has ${data.length} values, but ${rows} rows of ${cols} need ${rows * cols}`,
    )
  }
  return flatTable(data, rows, cols)
}

function isCount(value: unknown): value is number {
  return typeof value === 'number' && value >>> 0 === value
}

function listTable(values: ArrayLike<unknown>, name: string, cols: number): Table {
  const rows = Array.from(values, (row, index) => {
    if (isList(row) && row.length === cols) return row
    const found = isList(row) ? `has length ${row.length}` : `is ${show(row)}`
    throw invalid(`${name} is ragged: row ${index} ${found}, but row 0 has length ${cols}`)
  })
  return { rows: rows.length, cols, cell: (row, col) => rows[row]?.[col] }
}

function recordTable(values: ArrayLike<unknown>, name: string, wanted?: readonly string[]): Table {
  const given = Object.keys(values[0] as object)
  const names = wanted ?? given
  const missing = names.filter((key) => !Object.hasOwn(values[0] as object, key))
  if (missing.length > 0) {
    throw invalid(
      `${name} lacks columns that the model was fitted on: ${listed(missing, show)}; ` +
        `it has ${listed(given, show)}`,
    )
  }
  const known = new Set(given)
  const rows = Array.from(values, (row, index) => {
    if (!isRecord(row)) {
      throw invalid(`${name} is ragged: row ${index} is ${show(row)}, but row 0 is an object`)
    }
    // Row 0 names the columns, so any other key would be dropped without a word.
    const extra = wanted ? undefined : Object.keys(row).find((key) => !known.has(key))
    if (extra === undefined) return row
    throw invalid(
      `${name} is ragged: row ${index} has the column ${show(extra)}, but row 0 does not`,
    )
  })
  return {
    rows: rows.length,
    cols: names.length,
    names,
    cell: (row, col) => rows[row]?.[names[col] as string],
  }
}

function notTable(values: unknown, name: string): Error {
  return invalid(
    `${name} must be an array with an entry per row, or {data, rows, cols}; got ${show(values)}`,
  )
}
