// What a file keeps beside the payload, under one manifest key. None of it changes a score.
import type { WeightPairs } from '../inputs/class-weight.js'
import { asLabel, type LabelTable, labelKind } from '../inputs/labels.js'
import type { Label } from '../inputs/types.js'
import { isRecord } from '../inputs/values.js'
import { invalid } from '../wlearn/errors.js'
import { Real, unwrapReal } from '../wlrn/json.js'
import { showStated } from '../wlrn/payload.js'
import type { Manifest } from '../wlrn/read.js'
import type { Facts } from './handle.js'
import { KINDS } from './native.js'

const MANIFEST_KEY = 'basis'

export interface Extras {
  featureNames: readonly string[] | undefined
  labels: LabelTable | undefined
  /** The parameters that were 'auto', sorted. */
  auto: readonly string[]
  precision: 'float32' | undefined
  classWeight: string | WeightPairs | undefined
}

/** The top-level manifest keys to add, if any. */
export function writeExtras(extras: Extras, facts: Facts): object {
  const { labels, auto, classWeight } = extras
  const fields = Object.entries({
    ...extras,
    labels: labels?.map(writeLabel),
    auto: auto.length > 0 ? auto : undefined,
    classWeight:
      typeof classWeight === 'object'
        ? classWeight.map(([label, weight]) => [writeLabel(label), new Real(weight)])
        : classWeight,
    intervals: facts.intervals ?? undefined,
  }).filter(([, value]) => value !== undefined)
  return fields.length > 0 ? { [MANIFEST_KEY]: Object.fromEntries(fields) } : {}
}

/** The one extra that the engine needs in order to load the payload. */
export function readIntervals(manifest: Manifest): string | undefined {
  const { intervals } = fieldsOf(manifest)
  if (intervals === undefined) return undefined
  if (typeof intervals === 'string' && !/\p{C}/u.test(intervals)) return intervals
  throw refuse('intervals', intervals, 'a line of text')
}

/** Keys that this version does not know are dropped, as at the top level of a manifest. */
export function readExtras(manifest: Manifest, facts: Facts): Extras {
  const { featureNames, labels, auto = [], precision, classWeight } = fieldsOf(manifest)
  if (precision !== undefined && precision !== 'float32') {
    throw refuse('precision', precision, '"float32"')
  }
  return {
    featureNames: featureNames === undefined ? undefined : readFeatureNames(featureNames, facts),
    labels: labels === undefined ? undefined : readLabels(labels, facts),
    auto: readAuto(auto, facts),
    precision,
    classWeight: classWeight === undefined ? undefined : readClassWeight(classWeight),
  }
}

function fieldsOf(manifest: Manifest): Record<string, unknown> {
  const { [MANIFEST_KEY]: fields = {} } = manifest
  if (isRecord(fields)) return fields
  throw invalid(`the manifest's ${MANIFEST_KEY} must be an object; got ${showStated(fields)}`)
}

function readFeatureNames(names: unknown, { nFeatures }: Facts): string[] {
  if (isTextList(names) && names.length === nFeatures && new Set(names).size === nFeatures) {
    return [...names]
  }
  throw refuse('featureNames', names, `${nFeatures} distinct strings`)
}

function readLabels(values: unknown, { kind, classes }: Facts): LabelTable {
  if (kind !== 'classifier') throw refuse('labels', values, `absent from a ${kind}`)
  const labels = Array.isArray(values) ? values.map(readLabel) : []
  if (
    labels.every((label) => label !== undefined) &&
    new Set(labels.map(labelKind)).size === 1 &&
    new Set(labels).size === labels.length &&
    classes.every((code) => code >= 0 && code < labels.length)
  ) {
    return labels
  }
  throw refuse('labels', values, 'distinct labels of one type, with one for each class')
}

function readAuto(names: unknown, { kind }: Facts): string[] {
  const known = KINDS[kind].automatic
  if (isTextList(names)) {
    const sorted = known.filter((name) => names.includes(name))
    if (names.every((name, index) => name === sorted[index])) return sorted
  }
  throw refuse('auto', names, `a sorted list of names from ${known.join(', ')}`)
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
  throw refuse('classWeight', value, '"balanced" or a list of [label, weight]')
}

function writeLabel(label: Label): unknown {
  return typeof label === 'bigint' ? { integer: String(label) } : label
}

function readLabel(value: unknown): Label | undefined {
  if (!isRecord(value)) return asLabel(unwrapReal(value))
  const { integer, ...others } = value
  // 309 digits hold any whole float64.
  const valid = typeof integer === 'string' && /^-?[1-9][0-9]{0,308}$/.test(integer)
  return valid && Object.keys(others).length === 0 ? asLabel(BigInt(integer)) : undefined
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string')
}

function refuse(key: string, value: unknown, allowed: string): Error {
  return invalid(
    `the manifest's ${MANIFEST_KEY}.${key} must be ${allowed}; got ${showStated(value)}`,
  )
}
