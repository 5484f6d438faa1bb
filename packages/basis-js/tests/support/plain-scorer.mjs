// A scorer in plain JavaScript, from the rules in docs/symbolic-formats.md and basis-c's README.
const limit = (value, most) => Math.max(-most, Math.min(most, value))
const guarded = (value, least) => (Math.abs(value) >= least ? value : value < 0 ? -least : least)
const sum = (count, term) =>
  Array.from({ length: count }, (_, i) => term(i)).reduce((a, b) => a + b, 0)

const NODES = [
  undefined,
  undefined,
  (a, b) => a + b,
  (a, b) => a - b,
  (a, b) => a * b,
  (a, b) => a / b,
  (a) => -a,
  (a) => Math.abs(a),
  (a) => Math.sqrt(a),
  (a) => Math.log(a),
  (a) => Math.exp(a),
  (a) => Math.sin(a),
  (a) => Math.cos(a),
  (a) => Math.tanh(a),
  (a, b) => Math.min(a, b),
  (a, b) => Math.max(a, b),
  (a, b) => a ** b,
]
const TERMS = [
  (a, b) => a + b,
  (a, b) => a - b,
  (a, b) => a * b,
  (a, b) => a / guarded(b, 1e-6),
  (_a, _b, z) => Math.sin(z),
  (_a, _b, z) => Math.cos(z),
  (_a, _b, z) => Math.tanh(z),
  (_a, _b, z) => Math.log(Math.abs(z) + 1e-6),
  (_a, _b, z) => Math.sqrt(Math.abs(z)),
  (_a, _b, z) => Math.exp(limit(z, 6)),
]
const LOSSES = {
  mse: (value, target) => (value - target) ** 2,
  logloss: (value, target) => Math.log1p(Math.exp((1 - 2 * target) * limit(value, 60))),
}

function* partsOf(candidate) {
  for (let at = 0; at < candidate.length; at += 5) yield candidate.subarray(at, at + 5)
}

function rowsOf({ inputs, rows, nFeatures }) {
  return Array.from({ length: rows }, (_, row) =>
    Array.from({ length: nFeatures }, (_, column) => inputs[column * rows + row]),
  )
}

function lossesOf({ data: { rows, trainRows, weights }, targets, loss }, values) {
  const cost = (row) => weights[row] * LOSSES[loss](values[row], targets[row])
  const training = sum(trainRows, cost)
  return [training, rows > trainRows ? sum(rows - trainRows, (i) => cost(trainRows + i)) : training]
}

function treeValue(candidate, row) {
  const values = []
  for (const [op, left, right, feature, value] of partsOf(candidate)) {
    values.push(op === 0 ? value : op === 1 ? row[feature] : NODES[op](values[left], values[right]))
  }
  return values.at(-1)
}

function termValues(candidate, row) {
  const sources = [...row]
  for (const [a, b, op, p0, p1] of partsOf(candidate)) {
    sources.push(TERMS[op](sources[a], sources[b], p0 * sources[a] + p1))
  }
  return sources.slice(row.length)
}

/** The means of the table's columns, then their centred R, by Givens rotations. */
function factor(table, { trainRows, weights }) {
  const size = table[0].length
  const means = table[0].map((_, j) => sum(trainRows, (i) => weights[i] * table[i][j]))
  const R = means.map(() => means.map(() => 0))
  for (let i = 0; i < trainRows; i++) {
    const row = table[i].map((value, j) => Math.sqrt(weights[i]) * (value - means[j]))
    for (let j = 0; j < size; j++) {
      const length = Math.hypot(R[j][j], row[j])
      if (length === 0) continue
      const [cos, sin] = [R[j][j] / length, row[j] / length]
      for (let k = j; k < size; k++) {
        ;[R[j][k], row[k]] = [cos * R[j][k] + sin * row[k], cos * row[k] - sin * R[j][k]]
      }
    }
  }
  return [...means, ...R.flat()]
}

export async function plainScorer(batch) {
  const { data, targets, candidates, terms, width } = batch
  const rows = rowsOf(data)
  if (batch.strategy === 'tree') {
    return candidates.flatMap((tree) =>
      lossesOf(
        batch,
        rows.map((row) => treeValue(tree, row)),
      ),
    )
  }
  const tables = candidates.map((family) =>
    rows.map((row, i) => [...termValues(family, row), targets[i]]),
  )
  const results = batch.solve(tables.flatMap((table) => factor(table, data)))
  for (const [index, table] of tables.entries()) {
    const own = results.subarray(index * width, (index + 1) * width)
    const values = table.map((row) => own[terms] + sum(terms, (t) => own[t] * row[t]))
    own.set(lossesOf(batch, values), terms + 1)
  }
  return results
}
