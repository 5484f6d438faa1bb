// The classWeight mapping: from the caller's labels to the engine's codes.
// It is kept as an object, which JSON can hold. Its keys are text, and the labels in y say what
// they stand for.
import { invalid } from '../base/errors.js'
import { isRecord, show, tagOf } from '../base/values.js'
import { asLabel, isCode, type LabelTable, labelKind } from './labels.js'
import type { Label } from './types.js'

export type WeightPairs = readonly (readonly [Label, number])[]

/** Weights under the labels that the engine will see. */
export class CodeWeights extends Map<number, number> {}

/** An object, Map or array of pairs in the form that is kept; undefined for any other value. */
export function weightMapping(value: unknown): Record<string, number> | undefined {
  let pairs = value
  if (isRecord(value)) pairs = Object.entries(value)
  if (tagOf(value) === 'Map') pairs = [...(value as Map<unknown, unknown>)]
  if (!Array.isArray(pairs) || !Array.from(pairs).every(isWeightPair)) return undefined
  const mapping = Object.fromEntries(pairs.map(([label, weight]) => [asLabel(label), weight]))
  return Object.keys(mapping).length === pairs.length ? mapping : undefined
}

/** Stand-in codes, so that the engine can check the weights before there are labels. */
export function provisionalWeights(mapping: Record<string, number>): CodeWeights {
  return new CodeWeights(Object.values(mapping).entries())
}

/** The mapping with each key read as a label of the kind that this table holds. */
export function labelledWeights(mapping: Record<string, number>, table?: LabelTable): WeightPairs {
  const kind = labelKind(table?.[0] ?? 0)
  return Object.entries(mapping).map(([key, weight]) => [parseLabel(key, kind), weight])
}

export function codedWeights(pairs: WeightPairs, table?: LabelTable): CodeWeights {
  const positions = new Map(table?.map((label, code) => [label, code]))
  const weights = new CodeWeights()
  const unknown: Label[] = []
  for (const [label, weight] of pairs) {
    const code = table ? positions.get(label) : label
    if (isCode(code)) weights.set(code, weight)
    else unknown.push(label)
  }
  // A cross-validation fold may lack a class; with every class named, none was misspelt.
  if (unknown.length > 0 && weights.size !== table?.length) {
    throw invalid(`classWeight names ${show(unknown[0])}, which is not a label in y`)
  }
  return weights
}

function isWeightPair(pair: unknown): boolean {
  if (!Array.isArray(pair) || pair.length !== 2) return false
  return asLabel(pair[0]) !== undefined && typeof pair[1] === 'number'
}

function parseLabel(key: string, kind: string): Label {
  if (kind === 'string') return key
  if (key === 'true' || key === 'false') {
    return kind === 'boolean' ? key === 'true' : Number(key === 'true')
  }
  if (kind === 'boolean' && (key === '0' || key === '1')) return key === '1'
  return /^(0|-?[1-9]\d*)$/.test(key) ? (asLabel(BigInt(key)) as Label) : key
}
