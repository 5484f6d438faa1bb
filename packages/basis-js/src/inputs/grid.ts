// Finds the rows and columns of a caller's data, without looking at what the cells hold.
import { invalid } from '../base/errors.js'
import { isList, isRecord, show } from '../base/values.js'

export interface Grid {
  rows: number
  cols: number
  cell(row: number, col: number): unknown
  /** Every cell in row-major order, if the caller holds them so. */
  flat?: ArrayLike<unknown>
  names?: readonly string[]
  /** Set if the names are not those that the model wants, so that the cells will not be read. */
  unwanted?: boolean
}

/** What a fitted model expects. If it has names, no other columns are taken. */
export interface Expected {
  nFeatures: number
  featureNames: readonly string[] | null
}

/** A list of single values is one column. */
export function vectorOrGrid(values: unknown, name: string): Grid {
  if (!isList(values) || isList(values[0]) || isRecord(values[0])) return gridOf(values, name)
  return flatGrid(values, values.length, 1)
}

export function gridOf(values: unknown, name: string, expected?: Expected): Grid {
  if (isRecord(values)) {
    return isMatrix(values) ? matrixGrid(values, name) : columnGrid(values, name, expected)
  }
  if (!isList(values)) throw notTable(values, name)
  if (values.length === 0) return flatGrid([], 0, expected?.nFeatures ?? 1)
  const first = values[0]
  if (isList(first)) return listGrid(values, name, first.length)
  if (isRecord(first)) return recordGrid(values, name, expected)
  throw invalid(
    `${name} must be 2-D (rows by columns), but row 0 is ${show(first)}. ` +
      `Use ${name}.map((x) => [x]) for one column, or [${name}] for one row`,
  )
}

function flatGrid(flat: ArrayLike<unknown>, rows: number, cols: number): Grid {
  return { rows, cols, flat, cell: (row, col) => flat[row * cols + col] }
}

// Columns may have these three names too, but then all of them are lists.
function isMatrix({ data, rows, cols }: Record<string, unknown>): boolean {
  return data !== undefined && [rows, cols].some((size) => size !== undefined && !isList(size))
}

function matrixGrid(matrix: Record<string, unknown>, name: string): Grid {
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
  return flatGrid(data, rows, cols)
}

function isCount(value: unknown): value is number {
  return typeof value === 'number' && value >>> 0 === value
}

function listGrid(values: ArrayLike<unknown>, name: string, cols: number): Grid {
  const rows = Array.from(values, (row, index) => {
    if (isList(row) && row.length === cols) return row
    const found = isList(row) ? `has length ${row.length}` : `is ${show(row)}`
    throw invalid(`${name} is ragged: row ${index} ${found}, but row 0 has length ${cols}`)
  })
  return { rows: rows.length, cols, cell: (row, col) => rows[row]?.[col] }
}

function recordGrid(values: ArrayLike<unknown>, name: string, expected?: Expected): Grid {
  const records = Array.from(values, (row, index) => {
    if (isRecord(row)) return row
    throw invalid(`${name} is ragged: row ${index} is ${show(row)}, but row 0 is an object`)
  })
  const { names, unwanted } = namesIn(records, expected)
  const cell = (row: number, col: number) => {
    const record = records[row] as Record<string, unknown>
    const key = names[col] as string
    return Object.hasOwn(record, key) ? record[key] : undefined
  }
  if (expected && !expected.featureNames) {
    const late = names.find((key) => !Object.hasOwn(records[0] as object, key))
    if (late !== undefined) {
      throw invalid(
        `${name} lacks ${show(late)} in row 0, whose keys give the order of the columns ` +
          'to a model that was fitted without names',
      )
    }
  }
  return { rows: records.length, cols: names.length, names, unwanted, cell }
}

function columnGrid(object: Record<string, unknown>, name: string, expected?: Expected): Grid {
  if (!Object.values(object).some(isList)) throw notTable(object, name, `. One record is [${name}]`)
  const { names, unwanted } = namesIn([object], expected)
  const columns = names.map((key) => object[key] as ArrayLike<unknown>)
  const rows = (columns.find(isList) ?? []).length
  for (const [col, column] of columns.entries()) {
    if (unwanted || (isList(column) && column.length === rows)) continue
    const found = isList(column) ? `has length ${column.length}` : `is ${show(column)}`
    throw invalid(`${name} is ragged: column ${show(names[col])} ${found}, among ${rows} rows`)
  }
  return { rows, cols: names.length, names, unwanted, cell: (row, col) => columns[col]?.[row] }
}

/** The model's names if each occurs, and otherwise every key in the order of its first use. */
function namesIn(
  objects: readonly object[],
  expected: Expected | undefined,
): { names: readonly string[]; unwanted: boolean } {
  const wanted = expected?.featureNames
  if (wanted?.every((key) => objects.some((object) => Object.hasOwn(object, key)))) {
    return { names: wanted, unwanted: false }
  }
  const keys = new Set<string>()
  for (const object of objects) for (const key of Object.keys(object)) keys.add(key)
  return { names: [...keys], unwanted: Boolean(wanted) }
}

function notTable(values: unknown, name: string, hint = ''): Error {
  return invalid(
    `${name} must be an array with an entry per row, an object with an array per column, ` +
      `or {data, rows, cols}; got ${show(values)}${hint}`,
  )
}
