// The build supplies these: the limit that it gave the linker, and the enumerators of basis.h.
declare const MAX_MEMORY_BYTES: number

declare const BASIS_INVALID: number
declare const BASIS_RESOURCE_LIMIT: number
declare const BASIS_CANCELLED: number

declare const BASIS_FLOAT64: number
declare const BASIS_FLOAT32: number
declare const BASIS_INT32: number
declare const BASIS_UINT8: number

declare const BASIS_PREDICTIONS: number
declare const BASIS_SCORES: number
declare const BASIS_PROBABILITIES: number
declare const BASIS_FEATURES: number
declare const BASIS_GRADIENTS: number

declare const BASIS_STREAM_STABLE: number
