// Column names and labels, which a file keeps beside the payload under one manifest key.

import { invalid } from '../base/errors.js'
import { isRecord } from '../base/values.js'
import { asLabel, type LabelTable, labelKind } from '../inputs/labels.js'
import type { Label } from '../inputs/types.js'
import { unwrapReal } from './json.js'
import { showStated } from './payload.js'
import type { Manifest } from './read.js'

const MANIFEST_KEY = 'basis'

export interface Names {
  featureNames: readonly string[] | undefined
  labels: LabelTable | undefined
}

/** What the payload says that the names must suit. */
interface Shape {
  kind: string
  nFeatures: number
  classes: readonly number[]
}

/** The top-level manifest keys to add for the names and any other fields that are defined. */
export function manifestEntry({ featureNames, labels }: Names, others: object = {}): object {
  const fields = Object.entries({ ...others, featureNames, labels: labels?.map(writeLabel) })
  const defined = fields.filter(([, value]) => value !== undefined)
  return defined.length > 0 ? { [MANIFEST_KEY]: Object.fromEntries(defined) } : {}
}

export function fieldsOf(manifest: Manifest): Record<string, unknown> {
  const { [MANIFEST_KEY]: fields = {} } = manifest
  if (isRecord(fields)) return fields
  throw invalid(`the manifest's ${MANIFEST_KEY} must be an object; got ${showStated(fields)}`)
}

export function readNames(manifest: Manifest, shape: Shape): Names {
  const { featureNames, labels } = fieldsOf(manifest)
  return {
    featureNames: featureNames === undefined ? undefined : readFeatureNames(featureNames, shape),
    labels: labels === undefined ? undefined : readLabels(labels, shape),
  }
}

export function writeLabel(label: Label): unknown {
  return typeof label === 'bigint' ? { integer: String(label) } : label
}

export function readLabel(value: unknown): Label | undefined {
  if (!isRecord(value)) return asLabel(unwrapReal(value))
  const { integer, ...others } = value
  // 309 digits hold any whole float64.
  const valid = typeof integer === 'string' && /^-?[1-9][0-9]{0,308}$/.test(integer)
  return valid && Object.keys(others).length === 0 ? asLabel(BigInt(integer)) : undefined
}

export function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string')
}

export function invalidField(key: string, value: unknown, allowed: string): Error {
  return invalid(
    `the manifest's ${MANIFEST_KEY}.${key} must be ${allowed}; got ${showStated(value)}`,
  )
}

function readFeatureNames(names: unknown, { nFeatures }: Shape): string[] {
  if (isTextList(names) && names.length === nFeatures && new Set(names).size === nFeatures) {
    return [...names]
  }
  throw invalidField('featureNames', names, `${nFeatures} distinct strings`)
}

function readLabels(values: unknown, { kind, classes }: Shape): LabelTable {
  if (kind !== 'classifier') throw invalidField('labels', values, `absent from a ${kind}`)
  const labels = Array.isArray(values) ? values.map(readLabel) : []
  if (
    labels.every((label) => label !== undefined) &&
    new Set(labels.map(labelKind)).size === 1 &&
    new Set(labels).size === labels.length &&
    classes.every((code) => code in labels)
  ) {
    return labels
  }
  throw invalidField('labels', values, 'distinct labels of one type, with one for each class')
}
