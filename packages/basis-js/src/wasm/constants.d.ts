// The build supplies these: the limit that it gave the linker, and the enumerators of the headers.
declare const MAX_MEMORY_BYTES: number

declare const BASIS_INVALID: number
declare const BASIS_RESOURCE_LIMIT: number
declare const BASIS_CANCELLED: number

declare const BASIS_FLOAT64: number
declare const BASIS_FLOAT32: number
declare const BASIS_INT32: number
declare const BASIS_UINT8: number

declare const BASIS_NUMBERS: number
declare const BASIS_BOOLEANS: number
declare const BASIS_TIMES: number
declare const BASIS_INTEGERS: number

declare const BASIS_PREDICTIONS: number
declare const BASIS_SCORES: number
declare const BASIS_PROBABILITIES: number
declare const BASIS_FEATURES: number
declare const BASIS_GRADIENTS: number

declare const BASIS_STREAM_STABLE: number

declare const BASIS_NULL: number
declare const BASIS_BOOLEAN: number
declare const BASIS_INTEGER: number
declare const BASIS_REAL: number
declare const BASIS_TEXT: number
declare const BASIS_OTHER: number
declare const BASIS_LIST: number
declare const BASIS_OBJECT: number
declare const BASIS_END: number

declare const BASIS_SYM_FORMAT_JSON: number
declare const BASIS_SYM_FORMAT_TEXT: number

declare const BASIS_SYM_INPUTS: number
declare const BASIS_SYM_WEIGHTS: number
declare const BASIS_SYM_TARGETS: number
declare const BASIS_SYM_CANDIDATES: number
declare const BASIS_SYM_SIZES: number

declare const BASIS_VERIFY_MAX_VALUES: number
