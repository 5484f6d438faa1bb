// What `explain` and `effect` return.
import { gridOf } from '../inputs/grid.js'
import type { Cell } from '../inputs/types.js'
import type { Fit } from './fit.js'
import type { Facts } from './handle.js'

/** Each column's contribution to each row's score. Two classes have one score, their difference. */
export interface Explanation {
  /** Rows × columns × scores, row-major. */
  values: Float64Array
  /** Rows × scores. A row's values and its base add up to its score. */
  baseValues: Float64Array
  featureNames: string[]
  /** The cells that were explained, a list per row. */
  data: Cell[][]
}

interface EffectAt<Kind, Point> {
  name: string
  kind: Kind
  /** A gap is null. */
  points: (Point | null)[]
  /** The share of the rows that each point stands for. */
  shares: Float64Array
  /** Points × scores, row-major. Their mean by those shares is 0. */
  values: Float64Array
  /** A 95% band, shaped as `values`. Only the default model has one. */
  lower: Float64Array | null
  upper: Float64Array | null
}

/** How the mean score follows one column. */
export type Effect =
  EffectAt<'number' | 'duration', number> | EffectAt<'category', string> | EffectAt<'time', Date>

export function explain(fit: Fit, X: unknown): Explanation {
  const { facts } = fit.handle
  const contributions = fit.handle.explain(fit.readQuery(X))
  const { rows, cols, cell } = gridOf(X, 'X', facts)
  const data = Array.from({ length: rows }, (_, row) =>
    Array.from({ length: cols }, (_, col) => cell(row, col) as Cell),
  )
  return { ...contributions, featureNames: columnNames(facts), data }
}

export function effect(fit: Fit, column: unknown, X: unknown): Effect {
  const reply = JSON.parse(fit.handle.effect(column, fit.readOptionalFeatures(X)))
  const doubles = (list: number[] | null) => list && Float64Array.from(list)
  const dateAt = (seconds: number | null) =>
    seconds === null ? null : new Date(Math.round(1000 * seconds))
  return {
    name: columnNames(fit.handle.facts)[reply.column] as string,
    kind: reply.kind,
    points: reply.kind === 'time' ? reply.points.map(dateAt) : reply.points,
    shares: Float64Array.from(reply.shares),
    values: Float64Array.from(reply.values),
    lower: doubles(reply.lower),
    upper: doubles(reply.upper),
  }
}

function columnNames({ featureNames, nFeatures }: Facts): string[] {
  return Array.from({ length: nFeatures }, (_, col) => featureNames?.[col] ?? `x${col}`)
}
