// Fits a model and paints its decision surface, away from the page's thread.
import { BasisClassifier } from '@wlearn/basis'

/**
 * @typedef {object} Request
 * @property {import('./datasets.js').Point[]} points
 * @property {import('@wlearn/basis').ClassifierParams} params
 * @property {Record<string, number[]>} colours each label's red, green and blue
 * @typedef {Awaited<ReturnType<typeof fit>>} Result
 */

const SIDE = 140

/** The centre of each pixel of the surface, from the top left. */
const GRID = {
  rows: SIDE ** 2,
  cols: 2,
  data: Float64Array.from({ length: 2 * SIDE ** 2 }, (_, index) => {
    const pixel = index >> 1
    const along = index % 2 ? SIDE - 1 - Math.floor(pixel / SIDE) : pixel % SIDE
    return (2 * along + 1) / SIDE - 1
  }),
}

/**
 * The winning class gives a pixel its colour, and its lead over the next class the strength.
 * @type {(model: BasisClassifier, colours: Request['colours']) => ImageData}
 */
function surfaceOf(model, colours) {
  const palette = Array.from(model.labels, (label) => colours[String(label)])
  // Plain ridge scores run from about 0 to 1, as the automatic model's probabilities do.
  const ridge = model.getParams().readout === 'ridge'
  const scores = ridge ? model.decisionFunction(GRID) : model.predictProba(GRID)
  const width = scores.length / GRID.rows
  const image = new ImageData(SIDE, SIDE)
  for (let pixel = 0; pixel < GRID.rows; pixel++) {
    const given = scores.subarray(pixel * width, (pixel + 1) * width)
    // Two classes have one score: the second's lead over the first.
    const row = width === 1 ? Float64Array.of(0, ...given) : given
    const [best, next] = row.slice().sort().reverse()
    image.data.set(palette[row.indexOf(best)], 4 * pixel)
    image.data[4 * pixel + 3] = 100 * Math.tanh(2.5 * (best - next))
  }
  return image
}

/** @param {Request} request */
async function fit({ points, params, colours }) {
  const X = points.map(({ x, y }) => [x, y])
  const labels = points.map(({ label }) => label)
  const model = await BasisClassifier.create(params)
  try {
    const start = performance.now()
    model.fit(X, labels)
    return {
      milliseconds: performance.now() - start,
      count: points.length,
      accuracy: model.score(X, labels),
      nComponents: model.nComponents,
      surface: surfaceOf(model, colours),
      file: /** @type {Uint8Array<ArrayBuffer>} */ (model.save()),
    }
  } finally {
    model.dispose()
  }
}

addEventListener('message', async ({ data }) => postMessage(await fit(data).catch(String)))
