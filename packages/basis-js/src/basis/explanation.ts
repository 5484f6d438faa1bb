// What `explain` and `effect` return.
import { gridOf } from '../inputs/grid.js'
import type { Cell } from '../inputs/types.js'
import type { Reader } from '../wlearn/fit.js'
import type { Fit } from './fit.js'
import type { Facts, Handle } from './handle.js'

/** Each column's contribution to each row's score. Two classes have one score, their difference. */
export interface Explanation {
  /** Rows × columns × scores, row-major. */
  values: Float64Array
  /** Rows × scores. A row's values and its base add up to its score. */
  baseValues: Float64Array
  featureNames: string[]
  /** The cells that were explained, a list per row. */
  data: Cell[][]
  /** If they were asked for: per row, the words of its free texts. */
  words?: WordShare[][]
}

/** The values of one text's words add up to its contribution. */
export interface WordShare {
  column: string | number
  word: string
  /** A list for several scores. */
  value: number | number[]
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
  | EffectAt<'number' | 'duration', number>
  | EffectAt<'category' | 'words', string>
  | EffectAt<'time', Date>

/** How the mean score follows two columns together, their own effects included. */
export interface JointEffect {
  /** These three are as in `Effect`, for each column. Of very many levels, the 65 commonest. */
  names: [string, string]
  kinds: [Effect['kind'], Effect['kind']]
  points: [Effect['points'], Effect['points']]
  /**
   * First points × second points, row-major: the share of the rows of X nearest to each. Without X,
   * the columns count as independent.
   */
  shares: Float64Array
  /** First points × second points × scores. Their mean by those shares is 0. */
  values: Float64Array
}

interface Axis {
  column: number
  kind: Effect['kind']
  points: unknown[]
}

export function explain(fit: Reader<Handle>, X: unknown, withWords: boolean): Explanation {
  const { facts } = fit.handle
  const x = fit.readQuery(X)
  const contributions = fit.handle.explain(x)
  const words = withWords && { words: JSON.parse(fit.handle.wordShares(x)) }
  const { rows, cols, cell } = gridOf(X, 'X', facts)
  const data = Array.from({ length: rows }, (_, row) =>
    Array.from({ length: cols }, (_, col) => cell(row, col) as Cell),
  )
  return { ...contributions, featureNames: columnNames(facts), data, ...words }
}

export function effect(fit: Fit, column: unknown, X: unknown): Effect | JointEffect {
  const columns = Array.isArray(column) && column.length > 1 ? column : [column]
  const reply = JSON.parse(fit.handle.effect(columns, fit.readOptionalFeatures(X)))
  const doubles = (list: number[] | null) => list && Float64Array.from(list)
  const dateAt = (seconds: unknown) =>
    seconds === null ? null : new Date(Math.round(1000 * Number(seconds)))
  const axes: Axis[] = reply.axes ?? [reply]
  const names = axes.map((axis) => columnNames(fit.handle.facts)[axis.column])
  const kinds = axes.map((axis) => axis.kind)
  const points = axes.map((axis) => (axis.kind === 'time' ? axis.points.map(dateAt) : axis.points))
  const grid = { shares: doubles(reply.shares), values: doubles(reply.values) }
  if (reply.axes) return { names, kinds, points, ...grid } as JointEffect
  const band = { lower: doubles(reply.lower), upper: doubles(reply.upper) }
  return { name: names[0], kind: kinds[0], points: points[0], ...grid, ...band } as Effect
}

function columnNames({ featureNames, nFeatures }: Facts): string[] {
  return Array.from({ length: nFeatures }, (_, col) => featureNames?.[col] ?? `x${col}`)
}
