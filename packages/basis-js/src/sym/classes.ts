// A classifier's labels, and the parameters that mention them, as the engine sees them.

import { invalid } from '../base/errors.js'
import { show } from '../base/values.js'
import { codedWeights, labelledWeights, weightMapping } from '../inputs/class-weight.js'
import {
  asLabel,
  encodeLabels,
  isCode,
  knownCodes,
  type LabelTable,
  labelKind,
} from '../inputs/labels.js'
import type { Numbers } from '../inputs/numbers.js'
import type { Label } from '../inputs/types.js'
import type { Settings } from '../wlearn/fit.js'
import { spelling } from './settings.js'

export interface Target {
  y: Numbers
  labels?: LabelTable | undefined
  /** The parameters in terms of the codes. */
  coded: Settings
  /** The parameters as the file keeps them. */
  kept: Settings
}

export function codeClasses(given: unknown, params: Settings): Target {
  const [coded, kept] = [{ ...params }, { ...params }]
  let target: { codes: Numbers; table?: LabelTable | undefined }
  if (params.classes === undefined) {
    target = encodeLabels(given)
  } else {
    const ordered = storable(orderedLabels(params.classes), 'classes')
    const table = ordered.every(isCode) ? undefined : ordered
    target = { codes: knownCodes(given, table), table }
    kept.classes = ordered
    coded.classes = table ? [...table.keys()] : ordered
  }
  const key = spelling(params, 'classWeight')
  const mapping = key && weightMapping(params[key])
  if (mapping) {
    const pairs = labelledWeights(mapping, target.table)
    const named = storable(
      pairs.map(([label]) => label),
      key,
    )
    // An object's keys are text, which Python would not take for other labels.
    if (named.some((label) => typeof label !== 'string')) kept[key] = pairs
    coded[key] = [...codedWeights(pairs, target.table)]
  }
  return { y: target.codes, labels: target.table, coded, kept }
}

function orderedLabels(classes: unknown): Label[] {
  const labels = Array.isArray(classes) ? classes.map(asLabel) : []
  if (
    labels.every((label) => label !== undefined) &&
    new Set(labels).size === labels.length &&
    new Set(labels.map(labelKind)).size === 1
  ) {
    return labels
  }
  throw invalid(`classes must be a list of distinct labels of one type; got ${show(classes)}`)
}

function storable(labels: Label[], name: string): Label[] {
  const huge = labels.find((label) => typeof label === 'bigint')
  if (huge === undefined) return labels
  throw invalid(`${name} names ${huge}, but a file's parameters hold numbers only up to 2^53 - 1`)
}
