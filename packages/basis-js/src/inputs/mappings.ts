// The mappings classWeight and monotonic. Each is kept as an object, which JSON can hold, and the
// engine takes pairs. An object's keys are all text, so the labels' type says what they stand for.
import { isRecord, tagOf } from '../base/values.js'
import { asLabel, type StatedLabel, stateLabel } from './labels.js'
import type { Table } from './table.js'
import type { Label } from './types.js'

export type WeightPairs = [StatedLabel, number][]

/** An object, Map or array of pairs in the form that is kept; undefined for any other value. */
export function numberMapping(value: unknown): Record<string, number> | undefined {
  let pairs = value
  if (isRecord(value)) pairs = Object.entries(value)
  if (tagOf(value) === 'Map') pairs = [...(value as Map<unknown, unknown>)]
  if (!Array.isArray(pairs) || !Array.from(pairs).every(isPair)) return undefined
  const mapping = Object.fromEntries(pairs.map(([key, number]) => [asLabel(key), number]))
  return Object.keys(mapping).length === pairs.length ? mapping : undefined
}

/** With each key in the type of these labels. Before there are any, the keys stay text. */
export function weightPairs(mapping: Record<string, number>, labels?: Table): WeightPairs {
  const column = labels && 'columns' in labels ? labels.columns[0] : undefined
  const text = !column || (column.texts && column.type !== BASIS_INTEGERS)
  return Object.entries(mapping).map(([key, weight]) => [
    text ? key : stateLabel(parseKey(key, column.type === BASIS_BOOLEANS)),
    weight,
  ])
}

function isPair(pair: unknown): boolean {
  if (!Array.isArray(pair) || pair.length !== 2) return false
  return asLabel(pair[0]) !== undefined && typeof pair[1] === 'number'
}

function parseKey(key: string, boolean: boolean): Label {
  if (key === 'true' || key === 'false') return boolean ? key === 'true' : Number(key === 'true')
  if (boolean && (key === '0' || key === '1')) return key === '1'
  if (/^(0|-?[1-9]\d*)$/.test(key)) return asLabel(BigInt(key)) as Label
  return String(Number(key)) === key ? (asLabel(Number(key)) ?? key) : key
}
