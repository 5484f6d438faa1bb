// The last argument of fit, partialFit, score, save and formula.
import { invalid } from '../base/errors.js'
import { isRecord, show } from '../base/values.js'
import { readGroups } from './labels.js'
import { readWeights, type Table } from './table.js'

export type Reporter = (stage: string, fraction: number) => void

/** `others` names the options that only some models take. */
export function readFitOptions(
  options: unknown,
  ...others: string[]
): {
  weights: Table | undefined
  groups: Table | undefined
  report: Reporter | undefined
} {
  const { sampleWeight, groups, onProgress } = readOptions(options, [
    'sampleWeight',
    'onProgress',
    ...others,
  ])
  const report = onProgress ?? undefined
  if (report !== undefined && typeof report !== 'function') {
    throw invalid(`onProgress must be a function of (stage, fraction); got ${show(report)}`)
  }
  return {
    weights: readWeights(sampleWeight),
    groups: readGroups(groups),
    report: report as Reporter | undefined,
  }
}

/** Whether a fit gives a Promise depends on this, so it never throws. */
export function scorerOf(options: unknown): unknown {
  return isRecord(options) ? (options.scorer ?? undefined) : undefined
}

export function readBatchOptions(options: unknown): {
  weights: Table | undefined
  classes: unknown
} {
  const { sampleWeight, classes } = readOptions(options, ['sampleWeight', 'classes'])
  return { weights: readWeights(sampleWeight), classes: classes ?? undefined }
}

export function readWithState(options: unknown): boolean {
  const { withState = true } = readOptions(options, ['withState'])
  if (typeof withState === 'boolean') return withState
  throw invalid(`withState must be true or false; got ${show(withState)}`)
}

export function readScoreWeights(options: unknown): Table | undefined {
  return readWeights(readOptions(options, ['sampleWeight']).sampleWeight)
}

// A misspelt or misplaced sampleWeight would otherwise give an unweighted result without a word.
export function readOptions(options: unknown, names: readonly string[]): Record<string, unknown> {
  if (options === undefined || options === null) return {}
  const form = `{${names.join(', ')}}`
  if (!isRecord(options)) throw invalid(`options must be an object, ${form}; got ${show(options)}`)
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && !names.includes(name)) {
      throw invalid(`unknown option ${show(name)}; the options are ${form}`)
    }
  }
  return options
}
