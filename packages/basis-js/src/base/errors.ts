// wlearn's errors. With core present we throw its classes, so `instanceof` on ours goes by code.
import { findCore } from './core.js'

/** The base of every error that this package throws. */
export class WlearnError extends Error {
  static readonly code: string = 'ERR_WLEARN'
  readonly code: string

  constructor(message?: string) {
    super(message)
    this.code = new.target.code
    this.name = NAMES.get(this.code) ?? new.target.name
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    // A caller's subclass that has no code of its own must not match its parent's errors.
    if (!Object.hasOwn(this, 'code')) return super[Symbol.hasInstance](value)
    const code = String((value as { code?: unknown } | undefined)?.code)
    return value instanceof Error && (this === WlearnError ? NAMES.has(code) : code === this.code)
  }
}

/** A damaged WLRN container. */
export class BundleError extends WlearnError {
  static override readonly code = 'ERR_BUNDLE'
}

/** A file whose type has no loader. */
export class RegistryError extends WlearnError {
  static override readonly code = 'ERR_REGISTRY'
}

/** A bad parameter, input, payload or manifest. */
export class ValidationError extends WlearnError {
  static override readonly code = 'ERR_VALIDATION'
}

/** Use before `fit`. */
export class NotFittedError extends WlearnError {
  static override readonly code = 'ERR_NOT_FITTED'
}

/** Use after `dispose`. */
export class DisposedError extends WlearnError {
  static override readonly code = 'ERR_DISPOSED'
}

/** Work or a result that does not fit in the engine's memory. */
export class ResourceLimitError extends WlearnError {
  static override readonly code = 'ERR_RESOURCE_LIMIT'
}

/** A fit whose parameters were changed while it ran. */
export class CancelledError extends WlearnError {
  static override readonly code = 'ERR_CANCELLED'
}

/** The host cannot run the WebAssembly module. */
export class BackendError extends WlearnError {
  static override readonly code = 'ERR_BACKEND'
}

// Keys, unlike class names, survive a minifier.
const CLASSES = {
  WlearnError,
  BundleError,
  RegistryError,
  ValidationError,
  NotFittedError,
  DisposedError,
  ResourceLimitError,
  CancelledError,
  BackendError,
}
const NAMES = new Map(Object.entries(CLASSES).map(([name, { code }]) => [code as string, name]))

export type ErrorName = keyof typeof CLASSES

export function failure(name: ErrorName, message: string): Error {
  const classes = findCore() as Partial<typeof CLASSES> | undefined
  return new (classes?.[name] ?? CLASSES[name])(message)
}

export function invalid(message: string): Error {
  return failure('ValidationError', message)
}
