// A user's CommonJS program.
import basis = require('@wlearn/basis')

basis.BasisRegressor.create({ nComponents: 8 }).then((model) => model.save() satisfies Uint8Array)
// @ts-expect-error
basis.BasisRegressor.create({ nComponents: '8' })

import sym = require('@wlearn/basis/sym')

sym.SymbolicRegressor.create({ maxNodes: 9 }).then((model) => model.frontier()[0]?.text)
