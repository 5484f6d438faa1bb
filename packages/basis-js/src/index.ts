// The public interface. node.ts and browser.ts add their own ways of finding @wlearn/core.
export { BasisClassifier } from './basis/classifier.js'
export type { Effect, Explanation, JointEffect, WordShare } from './basis/explanation.js'
export type {
  ClassifierParams,
  ClassifierSettings,
  Method,
  RegressorParams,
  RegressorSettings,
  Resolved,
  Task,
  TransformerParams,
  TransformerSettings,
} from './basis/params.js'
export { type AnyBasisModel, load, loadBasis, registerBasisLoaders } from './basis/registry.js'
export { BasisRegressor } from './basis/regressor.js'
export type { Check, Note, Report } from './basis/report.js'
export { inspectTarget, type Target } from './basis/target.js'
export { BasisTransformer } from './basis/transformer.js'
export type { Capabilities } from './wlearn/capabilities.js'
export * from './wlearn/exports.js'
export type { IntervalPrediction, QuantilePrediction } from './wlearn/prediction.js'
