import type { Kind } from '../wasm/kinds.js'

/** What wlearn may ask of an estimator. */
export interface Capabilities {
  classifier: boolean
  regressor: boolean
  predictProba: boolean
  decisionFunction: boolean
  sampleWeight: boolean
  csr: boolean
  earlyStopping: boolean
  featureImportances: boolean
  /** Others, such as `multioutput`, are there only when they are true. */
  [flag: string]: boolean
}

export function capabilitiesOf(kind: Kind): Capabilities {
  const classifier = kind === 'classifier'
  return {
    classifier,
    regressor: kind === 'regressor',
    predictProba: classifier,
    decisionFunction: classifier,
    sampleWeight: true,
    csr: false,
    earlyStopping: false,
    // The flag promises importances without data, which only the default model has.
    featureImportances: false,
  }
}
