// What every entry of the package exports besides its own models.

export type { Core } from '../base/core.js'
export {
  BackendError,
  BundleError,
  CancelledError,
  DisposedError,
  NotFittedError,
  RegistryError,
  ResourceLimitError,
  ValidationError,
  WlearnError,
} from '../base/errors.js'
export type * from '../inputs/types.js'
export { version } from '../wasm/instance.js'
export type { SearchDimension, SearchSpace } from '../wasm/kinds.js'
export type { Bytes } from '../wlrn/read.js'
