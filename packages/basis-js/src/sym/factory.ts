// The names, files and parameters of the symbolic classes.
import { Factory } from '../wlearn/factory.js'
import { namedPayload } from '../wlrn/payload.js'
import { Fit } from './fit.js'
import { acceptParams } from './settings.js'

export const factory = new Factory<Fit>({
  prefix: 'wlearn.sym',
  kinds: {
    regressor: { className: 'SymbolicRegressor', versions: [1, 2, 3, 4] },
    classifier: { className: 'SymbolicClassifier', versions: [1, 2, 3, 4] },
    transformer: { className: 'FormulaTransformer', versions: [1, 2] },
  },
  accept: acceptParams,
  read(bundle) {
    const { artifact, payload } = namedPayload(bundle, 'model')
    return () => Fit.load(bundle.manifest, artifact, payload)
  },
})
