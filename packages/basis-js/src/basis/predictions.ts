// The results of a fit, for the estimators and for the models of @wlearn/basis/score.
import { invalid } from '../base/errors.js'
import { show } from '../base/values.js'
import { decodeLabels } from '../inputs/labels.js'
import type { Label } from '../inputs/types.js'
import type { Reader } from '../wlearn/fit.js'
import {
  axesOf,
  boundsOf,
  type IntervalPrediction,
  type QuantilePrediction,
  readProbabilities,
} from '../wlearn/prediction.js'
import type { Handle } from './handle.js'

type Fit = Reader<Handle>

export function predictLabels(fit: Fit, X: unknown): Int32Array | Label[] {
  return decodeLabels(fit.evaluate('predictions', X).data, fit.handle.facts.labels)
}

export function predictSet(fit: Fit, X: unknown, coverage: unknown): Uint8Array {
  if (typeof coverage !== 'number')
    throw invalid(`coverage must be a number; got ${show(coverage)}`)
  return fit.handle.sets(fit.readQuery(X), coverage)
}

export function decisionFunction(fit: Fit, X: unknown): Float64Array {
  const { data, rows, cols } = fit.evaluate('scores', X)
  if (cols !== 2) return data
  const score = (row: number, col: number) => data[2 * row + col] as number
  return new Float64Array(rows).map((_, row) => score(row, 1) - score(row, 0))
}

export function predictInterval(fit: Fit, X: unknown, coverage: unknown): IntervalPrediction {
  const coverageLevels = readProbabilities(coverage, 'coverage')
  const x = fit.readQuery(X)
  const interval = fit.handle.intervals(x, coverageLevels)
  const axes = axesOf(x.rows, fit.handle.facts.nOutputs)
  return { ...axes, interval, coverageLevels, ...boundsOf(interval) }
}

export function predictQuantiles(fit: Fit, X: unknown, levels: unknown): QuantilePrediction {
  const quantileLevels = readProbabilities(levels, 'levels')
  const x = fit.readQuery(X)
  const quantiles = fit.handle.quantiles(x, quantileLevels)
  return { ...axesOf(x.rows, fit.handle.facts.nOutputs), quantiles, quantileLevels }
}
