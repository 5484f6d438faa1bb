// What the page shows of a fitted model, as plain values that a worker can send.
import { BasisClassifier } from '@wlearn/basis'

/**
 * @typedef {BasisClassifier | import('@wlearn/basis').BasisRegressor} Model
 * @typedef {Record<string, string[]>} Columns
 * @typedef {ReturnType<typeof chartsOf>[number]} Chart
 */

const COVERAGE = 0.9
// As in the command's report. More would not be looked at.
const CHARTS = 9
const REASONS = 8
const CLASSES = 5

/** @type {(cells: ArrayLike<number>, width: number, at: number) => number[]} */
const columnOf = (cells, width, at) => Array.from(cells).filter((_, index) => index % width === at)

/** @param {Model} model */
const labelsOf = (model) =>
  model instanceof BasisClassifier ? Array.from(model.labels, String) : []

/**
 * What the report's template takes, as wlearn_basis/cli/_view.py gives it.
 * @param {Model} model
 */
export function viewOf(model) {
  const report = model.report()
  const shares = model.featureImportances()
  const columns = report.columns
    .map((column, at) => ({ ...column, name: String(column.name), share: shares[at] }))
    .sort((one, other) => other.share - one.share)
  const scores = [{ error: report.score, baseline: report.baseline }]
  return { ...report, scores, columns, charts: chartsOf(model, columns) }
}

/**
 * The largest effects. With more than two classes, a column has one effect on each.
 * @param {Model} model
 * @param {{name: string}[]} columns
 */
function chartsOf(model, columns) {
  const labels = labelsOf(model)
  const charts = columns.slice(0, CHARTS).flatMap(({ name }) => {
    const effect = effectOf(model, name)
    if (!effect?.points.length) return []
    const width = effect.values.length / effect.points.length
    return Array.from({ length: width }, (_, at) => {
      const [values, lower, upper] = [effect.values, effect.lower, effect.upper].map((cells) =>
        columnOf(cells ?? effect.values, width, at),
      )
      const points = effect.points.map((x, row) => ({
        x,
        share: effect.shares[row],
        value: values[row],
        lower: lower[row],
        upper: upper[row],
      }))
      const size = points.reduce((sum, { share, value }) => sum + share * Math.abs(value), 0)
      // Two classes have one score, which is the second's.
      return { column: name, kind: effect.kind, label: labels.at(at - width) ?? null, points, size }
    })
  })
  return charts
    .filter(({ size }) => size > 0)
    .sort((one, other) => other.size - one.size)
    .slice(0, CHARTS)
}

/** @type {(model: Model, name: string) => import('@wlearn/basis').Effect | undefined} */
function effectOf(model, name) {
  try {
    return model.effect(name)
  } catch (error) {
    // Not every kind of column has an effect.
    if (/** @type {Error} */ (error).name !== 'ValidationError') throw error
  }
}

/**
 * One record's prediction, how sure it is, and why.
 * @param {Model} model
 * @param {Record<string, string>} record
 */
export function assess(model, record) {
  const [prediction] = model.predict([record])
  const labels = labelsOf(model)
  const { values, featureNames } = model.explain([record])
  // A positive reason speaks for the predicted class.
  const [width, chosen] = [values.length / featureNames.length, labels.indexOf(String(prediction))]
  const sign = width === 1 && chosen === 0 ? -1 : 1
  const reasons = columnOf(values, width, width > 1 ? chosen : 0)
    .map((size, at) => ({
      name: featureNames[at],
      cell: record[featureNames[at]],
      size: sign * size,
    }))
    .filter(({ size }) => size !== 0)
    .sort((one, other) => Math.abs(other.size) - Math.abs(one.size))
    .slice(0, REASONS)
  const common = { reasons, notes: model.check([record]).notes }
  if (model instanceof BasisClassifier) {
    const classes = Array.from(model.predictProba([record]), (share, at) => ({
      label: labels[at],
      share,
    })).sort((one, other) => other.share - one.share)
    return { ...common, prediction: String(prediction), classes: classes.slice(0, CLASSES) }
  }
  const interval = intervalOf(model, [record])
  return { ...common, prediction, lower: interval?.lower[0], upper: interval?.upper[0] }
}

/**
 * The columns that a scored file gains, under the names that the command gives them.
 * @type {(model: Model, X: Columns) => [string, ArrayLike<unknown>][]}
 */
export function resultsOf(model, X) {
  /** @type {[string, ArrayLike<unknown>][]} */
  const results = [['', model.predict(X)]]
  if (model instanceof BasisClassifier) {
    const [labels, shares] = [labelsOf(model), model.predictProba(X)]
    for (const [at, label] of labels.entries()) {
      results.push([`_probability_${label}`, columnOf(shares, labels.length, at)])
    }
  } else {
    const interval = intervalOf(model, X)
    if (interval) results.push(['_lower', interval.lower], ['_upper', interval.upper])
  }
  return results
}

/**
 * A model of very few rows has no held-out errors, and so no intervals.
 * @param {import('@wlearn/basis').BasisRegressor} model
 * @param {import('@wlearn/basis').Features} X
 */
function intervalOf(model, X) {
  return model.report().score === null ? undefined : model.predictInterval(X, COVERAGE)
}
