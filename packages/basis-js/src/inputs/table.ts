// X, y and weights as the engine reads them: one block of numbers, or typed columns.
import { failure } from '../base/errors.js'
import { tagOf } from '../base/values.js'
import { type Column, readColumn } from './column.js'
import { type Expected, type Grid, gridOf, vectorOrGrid } from './grid.js'
import type { Matrix } from './types.js'

export type Block = Matrix<Float64Array | Float32Array | Int32Array | Uint8Array>

export interface Columns {
  rows: number
  cols: number
  columns: Column[]
  names?: readonly string[] | undefined
}

export type Table = Block | Columns

const READ_AS_THEY_ARE = new Set(['Float64Array', 'Float32Array', 'Int32Array', 'Uint8Array'])

export function readFeatures(X: unknown, expected?: Expected): Table {
  const grid = gridOf(X, 'X', expected)
  const table = tableOf(grid, 'X')
  // The model's own columns, in its order, can go by position, which spares a record their names.
  const aligned = grid.names === expected?.featureNames
  return 'columns' in table && !aligned ? { ...table, names: grid.names } : table
}

/** `readFeatures`, sharing no memory with the caller. */
export function copyFeatures(X: unknown): Table {
  const x = readFeatures(X)
  if ('columns' in x) return x
  requireRoom('X', x.data.length)
  return { ...x, data: Float64Array.from(x.data) }
}

export function readTargets(y: unknown): Table {
  return tableOf(vectorOrGrid(y, 'y'), 'y')
}

export function readWeights(weights: unknown): Table | undefined {
  if (weights === undefined || weights === null) return undefined
  return tableOf(vectorOrGrid(weights, 'sampleWeight'), 'sampleWeight')
}

/** Refuses to convert more values than the engine's memory could hold as doubles. */
export function requireRoom(name: string, count: number): void {
  if (8 * count <= MAX_MEMORY_BYTES) return
  throw failure(
    'ResourceLimitError',
    `${name} needs ${8 * count} bytes, and the engine has ${MAX_MEMORY_BYTES}; use fewer rows at a time`,
  )
}

function tableOf(grid: Grid, owner: string): Table {
  const { rows, cols, flat, names } = grid
  if (READ_AS_THEY_ARE.has(tagOf(flat))) return { data: flat as Block['data'], rows, cols }
  // The names are enough for the engine to say which columns are lacking.
  if (names && grid.unwanted) {
    return { rows, cols, columns: names.map(() => ({ type: BASIS_NUMBERS })) }
  }
  requireRoom(owner, rows * cols)
  const data = names ? undefined : onlyNumbers(grid)
  if (data) return { data, rows, cols }
  const columns: Column[] = []
  for (let col = 0; col < cols; col++) columns.push(readColumn(grid, col, owner))
  return { rows, cols, columns }
}

/** The cells in row-major order, unless one is not a number. */
function onlyNumbers({ rows, cols, cell }: Grid): Float64Array | undefined {
  const data = new Float64Array(rows * cols)
  // A matrix of no columns may claim billions of rows.
  for (let row = 0; row < rows && cols > 0; row++) {
    for (let col = 0; col < cols; col++) {
      const value = cell(row, col)
      if (typeof value !== 'number') return undefined
      data[row * cols + col] = value
    }
  }
  return data
}
