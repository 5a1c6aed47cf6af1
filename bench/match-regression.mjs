// Fits a softmax over each example's candidates, so that the right ones together are likeliest.

const STEPS = 500;
const LEARNING_RATE = 0.3;
const SHRINKAGE = 0.3;

/** An example is a list of `{ features, isRight }`. The weight `elsewhere` scores none of them being right. */
export function fitWeights(examples) {
  const names = [...Object.keys(examples[0][0].features), "elsewhere"];
  const tables = examples.map((candidates) => tableOf(candidates, names));
  const weights = names.map(() => 0);
  const [mean, variance] = [names.map(() => 0), names.map(() => 0)];
  // Adam, with a step that shrinks to nothing.
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((weight, k) => (names[k] === "elsewhere" ? 0 : SHRINKAGE * weight));
    for (const table of tables) addGradient(table, weights, gradient);
    for (const [k, slope] of gradient.entries()) {
      mean[k] = 0.9 * mean[k] + 0.1 * slope;
      variance[k] = 0.95 * variance[k] + 0.05 * slope ** 2;
      weights[k] -= (LEARNING_RATE * (1 - step / STEPS) * mean[k]) / (Math.sqrt(variance[k]) + 1e-9);
    }
  }
  return Object.fromEntries(names.map((name, k) => [name, Number(weights[k].toFixed(2))]));
}

function tableOf(candidates, names) {
  const elsewhere = { features: { elsewhere: 1 }, isRight: !candidates.some(({ isRight }) => isRight) };
  return [...candidates, elsewhere].map(({ features, isRight }) => ({
    values: Float64Array.from(names, (name) => features[name] ?? 0),
    isRight,
    odds: 0,
  }));
}

function addGradient(rows, weights, gradient) {
  let [all, right] = [0, 0];
  for (const row of rows) {
    let score = 0;
    for (let k = 0; k < weights.length; k++) score += weights[k] * row.values[k];
    row.odds = Math.exp(score);
    all += row.odds;
    if (row.isRight) right += row.odds;
  }
  for (const { values, isRight, odds } of rows) {
    const excess = odds / all - (isRight ? odds / right : 0);
    for (let k = 0; k < weights.length; k++) gradient[k] += excess * values[k];
  }
}
