// X, y and weights as the typed arrays that the engine reads. It checks their sizes and values.
import { failure, invalid } from '../base/errors.js'
import { describeCell, show, tagOf } from '../base/values.js'
import { type Columns, type Table, table, vectorOrTable } from './table.js'
import type { Matrix } from './types.js'

export interface Numbers extends Matrix<Float64Array | Float32Array | Int32Array | Uint8Array> {
  names?: readonly string[] | undefined
}

const READ_AS_THEY_ARE = new Set(['Float64Array', 'Float32Array', 'Int32Array', 'Uint8Array'])

export function readFeatures(X: unknown, expected?: Columns): Numbers {
  return asNumbers(table(X, 'X', expected), 'X')
}

/** `readFeatures`, sharing no memory with the caller. */
export function copyFeatures(X: unknown): Numbers {
  const x = readFeatures(X)
  requireRoom('X', x.data.length)
  return { ...x, data: Float64Array.from(x.data) }
}

export function readTargets(y: unknown): Numbers {
  return asNumbers(vectorOrTable(y, 'y'), 'y')
}

export function readWeights(weights: unknown): Numbers | undefined {
  if (weights === undefined || weights === null) return undefined
  return asNumbers(vectorOrTable(weights, 'sampleWeight'), 'sampleWeight')
}

/** Refuses to convert more values than the engine's memory could hold as doubles. */
export function requireRoom(name: string, count: number): void {
  if (8 * count <= MAX_MEMORY_BYTES) return
  throw failure(
    'ResourceLimitError',
    `${name} needs ${8 * count} bytes, and the engine has ${MAX_MEMORY_BYTES}; use fewer rows at a time`,
  )
}

function asNumbers({ rows, cols, cell, flat, names }: Table, name: string): Numbers {
  if (READ_AS_THEY_ARE.has(tagOf(flat))) return { data: flat as Numbers['data'], rows, cols }
  requireRoom(name, rows * cols)
  const data = new Float64Array(rows * cols)
  // A matrix of no columns may claim billions of rows.
  for (let row = 0; row < rows && cols > 0; row++) {
    for (let col = 0; col < cols; col++) {
      const value = cell(row, col)
      // The engine finds NaN and infinity too, but it knows no names.
      if (!isNumeric(value) || (names && !Number.isFinite(Number(value)))) {
        throw invalid(
          `${name} has ${describeCell(value)} at row ${row}, column ${show(names?.[col] ?? col)}; ` +
            'every value must be a finite number',
        )
      }
      data[row * cols + col] = Number(value)
    }
  }
  return { data, rows, cols, names }
}

function isNumeric(value: unknown): boolean {
  return typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint'
}
