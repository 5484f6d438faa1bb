// Data, settings and assertions that the tests share.
import assert from 'node:assert/strict'
import { BasisClassifier, BasisRegressor, BasisTransformer } from '@wlearn/basis'
import fc from 'fast-check'

fc.configureGlobal({ seed: 20, numRuns: 100 })

/** Points spread evenly over [-1, 1]^cols, with no generator to seed. */
export function points(rows, cols = 3, first = 1) {
  const steps = [2, 3, 5, 7, 11].slice(0, cols).map(Math.sqrt)
  return Array.from({ length: rows }, (_, i) =>
    steps.map((step) => 2 * (((i + first) * step) % 1) - 1),
  )
}

export const wave = ([u, v]) => Math.sin(3 * u) + v * v
export const X = points(200)
export const y = X.map(wave)
export const classes = y.map((value) => (value < 0 ? -4 : value < 0.8 ? 2 : 9))

export const MAP = { method: 'rff', nComponents: 64, gamma: 1 }
export const RIDGE = { ...MAP, readout: 'ridge', alpha: 1e-3 }

/** Each class with settings, targets and the method that gives its numbers. */
export const FAMILY = [
  { Class: BasisRegressor, params: RIDGE, target: y, use: 'predict' },
  { Class: BasisClassifier, params: RIDGE, target: classes, use: 'predictProba' },
  { Class: BasisTransformer, params: MAP, target: y, use: 'transform' },
]

export async function regressor(params = {}) {
  return BasisRegressor.create({ ...RIDGE, ...params })
}

export async function classifier(params = {}) {
  return BasisClassifier.create({ ...RIDGE, ...params })
}

export function flat(rows, Type = Float64Array) {
  return { data: Type.from(rows.flat()), rows: rows.length, cols: rows[0].length }
}

export function assertClose(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length)
  assert.ok(expected.length > 0)
  for (const [index, value] of expected.entries()) {
    assert.ok(
      Math.abs(actual[index] - value) <= tolerance,
      `[${index}]: ${actual[index]} vs ${value}`,
    )
  }
}

export function refusal(message) {
  return { name: 'ValidationError', code: 'ERR_VALIDATION', message }
}
