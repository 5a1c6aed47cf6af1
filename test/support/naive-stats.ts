// The per-model figures of `tether stats`, worked out the slow way from raw rows, oldest session first.
export const KINDS = ["nudge", "loop_stall", "syntax_error", "tool_error", "gate_fail"];

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function chosenRuns(sessions, { model, skill, limit = sessions.length } = {}) {
  return sessions
    .filter((each) => each.kind !== "pipeline" && each.model !== null)
    .filter((each) => (model ?? each.model) === each.model && (skill ?? each.skill) === each.skill)
    .slice(-limit);
}

export function naiveModels(sessions, turns, filter = {}) {
  const chosen = chosenRuns(sessions, filter);
  const models = [...new Set(chosen.map(({ model }) => model))].sort().map((model) => {
    const runs = chosen.filter((run) => run.model === model);
    const steps = turns.filter((turn) => runs.some(({ id }) => id === turn.session_id));
    const inState = (...states) => runs.filter(({ state }) => states.includes(state)).length;
    const totals = steps.map((turn) => turn.input_tokens + turn.output_tokens);
    const ended = inState("COMPLETED", "FAILED");
    return {
      model,
      runs: runs.length,
      passed: inState("COMPLETED"),
      failed: inState("FAILED"),
      unfinished: inState("PENDING", "RUNNING", "WAITING_INPUT"),
      pass_rate: ended ? inState("COMPLETED") / ended : null,
      steps: steps.length,
      average_steps: steps.length / runs.length,
      tokens: {
        input: sum(steps.map((turn) => turn.input_tokens)),
        output: sum(steps.map((turn) => turn.output_tokens)),
        total: sum(totals),
        peak: Math.max(0, ...totals),
      },
      friction: Object.fromEntries(
        KINDS.map((kind) => [kind, steps.filter((turn) => turn.event_type === kind).length]),
      ),
    };
  });
  return models.sort((a, b) => b.runs - a.runs);
}
