// What a file keeps beside the payload, under one manifest key. None of it changes a score.
import type { WeightPairs } from '../inputs/class-weight.js'
import { Real, unwrapReal } from '../wlrn/json.js'
import {
  fieldsOf,
  invalidField,
  isTextList,
  manifestEntry,
  type Names,
  readLabel,
  readNames,
  writeLabel,
} from '../wlrn/names.js'
import type { Manifest } from '../wlrn/read.js'
import type { Facts } from './handle.js'
import { RULES } from './settings.js'

export interface Extras extends Names {
  /** The parameters that were 'auto', sorted. */
  auto: readonly string[]
  precision: 'float32' | undefined
  classWeight: string | WeightPairs | undefined
}

/** The top-level manifest keys to add, if any. */
export function writeExtras(extras: Extras, facts: Facts): object {
  const { auto, precision, classWeight } = extras
  return manifestEntry(extras, {
    precision,
    auto: auto.length > 0 ? auto : undefined,
    classWeight:
      typeof classWeight === 'object'
        ? classWeight.map(([label, weight]) => [writeLabel(label), new Real(weight)])
        : classWeight,
    intervals: facts.intervals ?? undefined,
  })
}

/** The one extra that the engine needs in order to load the payload. */
export function readIntervals(manifest: Manifest): string | undefined {
  const { intervals } = fieldsOf(manifest)
  if (intervals === undefined) return undefined
  if (typeof intervals === 'string' && !/\p{C}/u.test(intervals)) return intervals
  throw invalidField('intervals', intervals, 'a line of text')
}

/** Keys that this version does not know are dropped, as at the top level of a manifest. */
export function readExtras(manifest: Manifest, facts: Facts): Extras {
  const { auto = [], precision, classWeight } = fieldsOf(manifest)
  if (precision !== undefined && precision !== 'float32') {
    throw invalidField('precision', precision, '"float32"')
  }
  return {
    ...readNames(manifest, facts),
    auto: readAuto(auto, facts),
    precision,
    classWeight: classWeight === undefined ? undefined : readClassWeight(classWeight),
  }
}

function readAuto(names: unknown, { kind }: Facts): string[] {
  const known = RULES[kind].automatic
  if (isTextList(names)) {
    const sorted = known.filter((name) => names.includes(name))
    if (names.every((name, index) => name === sorted[index])) return sorted
  }
  throw invalidField('auto', names, `a sorted list of names from ${known.join(', ')}`)
}

function readClassWeight(value: unknown): string | WeightPairs {
  if (typeof value === 'string') return value
  if (Array.isArray(value) && value.every((pair) => Array.isArray(pair) && pair.length === 2)) {
    const pairs = value.map(([label, weight]) => [readLabel(label), unwrapReal(weight)] as const)
    if (
      pairs.every(([label, weight]) => label !== undefined && typeof weight === 'number') &&
      new Map(pairs).size === pairs.length
    ) {
      return pairs as WeightPairs
    }
  }
  throw invalidField('classWeight', value, '"balanced" or a list of [label, weight]')
}
