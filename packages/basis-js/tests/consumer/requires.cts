// A user's CommonJS program.
import basis = require('@wlearn/basis')

basis.BasisRegressor.create({ nComponents: 8 }).then((model) => model.save() satisfies Uint8Array)
// @ts-expect-error
basis.BasisRegressor.create({ nComponents: '8' })

import sym = require('@wlearn/basis/sym')

sym.SymbolicRegressor.create({ maxNodes: 9 }).then((model) => model.frontier()[0]?.text)

import score = require('@wlearn/basis/score')

score.load(new Uint8Array()).then((model) => {
  if (model.kind === 'classifier') model.predictProba([[1]]) satisfies Float64Array
  // @ts-expect-error
  model.fit([[1]], [1])
})
