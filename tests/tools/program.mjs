// The program that each runtime is given.

/** It runs here, and as text in the other runtime. WebAssembly gives the same bits on any host. */
export async function fitAndSave({ BasisRegressor, SymbolicRegressor }) {
  const model = await (BasisRegressor?.create() ?? SymbolicRegressor.create({ generations: 2 }))
  const X = Array.from({ length: 40 }, (_, row) => [row % 7, row / 8])
  const y = X.map(([u, v]) => u * v)
  return [...model.fit(X, y).save()]
}
