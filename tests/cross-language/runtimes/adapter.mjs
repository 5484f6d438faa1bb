// Answers the suite's requests with @wlearn/basis, in Node or in a page. adapter.py is its twin.

// Enough to reach every kind of column in the raw tables.
const EFFECT_COLUMNS = 5

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())
const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
const renamed = (record, rename) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [rename(name), value]))

const fromBase64 = (text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0))
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))

function readValue(_, value) {
  if (value?.integer) return BigInt(value.integer)
  // Parameters have that key too.
  if (value?.time && Object.keys(value).length === 1) return new Date(value.time)
  return value?.real ? Number(value.real) : value
}

function writeValue(_, value) {
  if (typeof value === 'bigint') return { integer: String(value) }
  if (value === Infinity || value === -Infinity) return { real: String(value) }
  return ArrayBuffer.isView(value) ? Array.from(value) : value
}

function features(rows, columns) {
  if (!columns) return rows
  return rows.map((row) => Object.fromEntries(columns.map((name, col) => [name, row[col]])))
}

function addBatches(model, batches) {
  for (const { X, y, sample_weight, classes, columns } of batches) {
    model.partialFit(features(X, columns), y, { sampleWeight: sample_weight, classes })
  }
  return model
}

async function create({ basis, sym }, { package: name, kind, params }) {
  // Symbolic models take either spelling, and keep it in their files.
  if (name === 'sym') {
    return {
      regressor: sym.SymbolicRegressor,
      classifier: sym.SymbolicClassifier,
      transformer: sym.FormulaTransformer,
    }[kind].create(params)
  }
  return {
    regressor: basis.BasisRegressor,
    classifier: basis.BasisClassifier,
    transformer: basis.BasisTransformer,
  }[kind].create(renamed(params, camelCase))
}

function load({ basis, sym }, bytes) {
  const elsewhere = (error) =>
    error.code === 'ERR_REGISTRY' ? sym.load(bytes) : Promise.reject(error)
  return basis.load(bytes).catch(elsewhere)
}

async function fit(entries, training) {
  const { X, y, sample_weight, groups, columns, batches } = training
  const model = await create(entries, training)
  if (batches) return addBatches(model, batches)
  return model.fit(features(X, columns), y, {
    sampleWeight: sample_weight,
    groups: groups ?? undefined,
  })
}

function observeFormulas(model, X, y, coverage) {
  const formulas = (format) =>
    Array.from({ length: model.nOutputs }, (_, index) => model.formula({ format, index }))
  const seen = {
    params: model.getParams(),
    capabilities: model.capabilities,
    n_features: model.nFeatures,
    feature_names: model.featureNamesIn ?? null,
    classes: model.classes,
    predict: model.predict(X),
    decision_function: model.decisionFunction(X),
    formula_text: formulas('text'),
    formula_json: formulas('json'),
    frontier: model.frontier(),
    table: String(model.frontier()),
    fit_info: model.fitInfo,
  }
  const { backend, template, units } = model.getParams()
  if (model.frontier().length > 0 && backend === 'c' && model.nClasses <= 2) {
    const selected = model.select(0)
    seen.selected = [selected.decisionFunction(X), [...selected.save().subarray(-64)]]
    selected.dispose()
  }
  if (coverage) seen.interval = renamed(model.predictInterval(X, coverage), snakeCase)
  seen.constants = model.constants()
  if (units) seen.constant_units = model.constantUnits()
  if (template) seen.template_constants = seen.constants
  if (model.capabilities.transformer) return { ...seen, transform: model.transform(X).data }
  return {
    ...seen,
    ...(y && { score: model.score(X, y) }),
    ...(model.capabilities.classifier && {
      labels: model.labels,
      predict_proba: model.predictProba(X),
    }),
  }
}

/** One map, and a file of an older release, lack what only the default model remembers. */
function unlessRefused(call) {
  try {
    return call()
  } catch (error) {
    if (error.code === 'ERR_VALIDATION') return null
    throw error
  }
}

function observeExplanations(model, X, pair) {
  const { values, baseValues, featureNames } = model.explain(X)
  const rows = model.resolvedParams.method === 'auto' ? undefined : X
  const length = Math.min(model.nFeaturesIn, EFFECT_COLUMNS)
  return {
    explain: [values, baseValues, featureNames],
    effects: Array.from({ length }, (_, column) => model.effect(column, rows)),
    ...(pair && { joint_effect: model.effect(pair, rows) }),
  }
}

function observe(model, { X_test, y_test, columns, coverage, levels, set_coverage, pair }) {
  const X = features(X_test, columns)
  if (model.capabilities.formulas) return observeFormulas(model, X, y_test, coverage)
  const seen = {
    params: renamed(model.getParams(), snakeCase),
    resolved_params: renamed(model.resolvedParams, snakeCase),
    capabilities: model.capabilities,
    n_features: model.nFeaturesIn,
    n_components: model.nComponents,
    feature_names: model.featureNamesIn ?? null,
  }
  if (model.capabilities.transformer) return { ...seen, features: model.transform(X).data }
  return {
    ...seen,
    features: model.featureMap(X).data,
    predict: model.predict(X),
    coefficients: model.coefficients().data,
    input_gradient: model.inputGradient(X),
    feature_importances: model.featureImportances(X),
    fit_info: model.fitInfo,
    report: renamed(model.report(), snakeCase),
    check: model.check(X),
    feature_importances_: unlessRefused(() => model.featureImportances()),
    no_rows: model.predict([]),
    ...observeExplanations(model, X, pair),
    ...(y_test && { score: model.score(X, y_test) }),
    ...(coverage && { interval: renamed(model.predictInterval(X, coverage), snakeCase) }),
    ...(levels && { quantiles: renamed(model.predictQuantiles(X, levels), snakeCase) }),
    ...(model.capabilities.classifier && {
      labels: model.labels,
      classes: model.classes,
      predict_proba: model.predictProba(X),
      decision_function: model.decisionFunction(X),
      threshold: model.threshold ?? null,
    }),
    ...(set_coverage && { predict_set: model.predictSet(X, set_coverage) }),
  }
}

export async function answer(entries, line) {
  const request = JSON.parse(line, readValue)
  let model
  try {
    if (request.verify) {
      await entries.sym.loadSym()
      return JSON.stringify({ seen: entries.sym.FormulaVerifier.verify(...request.verify) })
    }
    if (request.target) {
      return JSON.stringify({ seen: await entries.basis.inspectTarget(request.target) })
    }
    model = await (request.fit
      ? fit(entries, request.fit)
      : load(entries, fromBase64(request.load)))
    addBatches(model, request.batches ?? [])
    const seen = request.observe ? observe(model, request.observe) : {}
    const bundle = request.drop_state ? model.save({ withState: false }) : model.save()
    return JSON.stringify({ bundle: toBase64(bundle), seen }, writeValue)
  } catch (error) {
    return JSON.stringify({ code: error.code ?? error.name, message: error.message })
  } finally {
    model?.dispose()
  }
}
