// Intervals and quantiles in the form of wlearn's Prediction.
import { invalid } from '../base/errors.js'
import { isList, show } from '../base/values.js'

interface Axes {
  taskKind: 'regression' | 'multioutput'
  rows: number
  targetCount: number
}

export interface IntervalPrediction extends Axes {
  /** Rows × outputs × coverages × 2, row-major, the lower bound first. */
  interval: Float64Array
  coverageLevels: Float64Array
  /** Rows × outputs × coverages, and so laid out as `predict` for one coverage. */
  lower: Float64Array
  upper: Float64Array
}

export interface QuantilePrediction extends Axes {
  /** Rows × outputs × levels, row-major. */
  quantiles: Float64Array
  quantileLevels: Float64Array
}

/** The engine checks the values. */
export function readProbabilities(given: unknown, name: string): Float64Array {
  const values = isList(given) ? Array.from(given) : [given]
  if (values.every((value) => typeof value === 'number')) return Float64Array.from(values)
  throw invalid(`${name} must be a number or a list of numbers; got ${show(given)}`)
}

export function axesOf(rows: number, targetCount: number): Axes {
  return { taskKind: targetCount > 1 ? 'multioutput' : 'regression', rows, targetCount }
}

export function boundsOf(interval: Float64Array): Pick<IntervalPrediction, 'lower' | 'upper'> {
  const side = (offset: number) =>
    new Float64Array(interval.length / 2).map((_, at) => interval[2 * at + offset] as number)
  return { lower: side(0), upper: side(1) }
}
