/** The result of `use`, which takes charge of `owner` only if it returns. */
export function freeOnFailure<Result>(owner: { free(): void }, use: () => Result): Result {
  try {
    return use()
  } catch (error) {
    owner.free()
    throw error
  }
}
