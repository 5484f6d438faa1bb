// What every entry of the package exports besides its own models.
export type * from '../inputs/types.js'
export type { Bytes } from '../wlrn/read.js'
export type { Core } from './core.js'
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
} from './errors.js'
export type { SearchDimension, SearchSpace } from './search-space.js'
