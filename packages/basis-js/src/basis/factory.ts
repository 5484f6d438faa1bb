// The names, files and parameters of the basis classes.
import { Factory } from '../wlearn/factory.js'
import { onlyPayload } from '../wlrn/payload.js'
import { Fit } from './fit.js'
import { acceptParams } from './settings.js'

export const factory = new Factory<Fit>({
  prefix: 'wlearn.basis',
  kinds: {
    regressor: { className: 'BasisRegressor', versions: [1, 2, 3, 4] },
    classifier: { className: 'BasisClassifier', versions: [1, 2, 3, 4] },
    transformer: { className: 'BasisTransformer', versions: [1, 2, 3] },
  },
  accept: acceptParams,
  read(bundle) {
    const { artifact, payload } = onlyPayload(bundle)
    return () => Fit.load({ ...bundle.manifest, artifact }, payload)
  },
})
