import type { JSX } from "preact";
import { listSome } from "../../../core/text.ts";
import { FLAWS } from "../../../intents/flaw-wording.ts";
import type { IntentView } from "../../../intents/intent-view.ts";
import { describeMergeState } from "../../../intents/merge-state.ts";
import { WAITING_FOR } from "../../../intents/pause-wording.ts";
import type { Conflict } from "../../../intents/verdict.ts";
import type { Override, WorkRow } from "../../views.ts";
import { goToIntent, Who } from "../parts/who.tsx";
import { Age, Names, State } from "../parts/words.tsx";

const MOST_REASONS = 3;
const ACTIVITY: Record<Conflict["activity"], string> = {
  working: "",
  idle: "is idle and ",
  queued: "is ahead in the queue and ",
  unmerged: "is finished but not merged, and ",
};
const BUTTONS: [Override, string, string][] = [
  ["allow", "Allow", "Let it continue despite the collision"],
  ["replan", "Replan", "Have its agent plan around the collision"],
  ["release", "Release", "Drop its claims or unmerged work, or cancel its wait"],
];

export function IntentRow({
  intent,
  onOverride,
  onLand,
}: {
  intent: WorkRow;
  onOverride(action: Override): void;
  /** Given if it can be landed. */
  onLand?(): void;
}): JSX.Element {
  const { id, state, summary, conflicts, gates, flaw, blocked_by_base: base, mayOverride } = intent;
  const buttons = BUTTONS.filter(([action]) => mayOverride && (state === "held" || action === "release"));
  // The gates have a badge of their own.
  const work = describeMergeState(intent).filter((phrase) => phrase !== `gates ${gates}`);
  return (
    <li id={`intent-${id}`} tabIndex={-1} aria-label={summary}>
      <div class="standing">
        <State is={intent.paused ? "paused" : state === "active" && intent.idle ? "idle" : state} />
        <Age of={intent.held_since ?? intent.created_at} suffix="" />
      </div>
      <div>
        <details>
          <summary>
            <span class="title clamp">{summary}</span>
            <Who is={intent} />
            {gates && <span class={`badge ${gates === "passed" ? "good" : "bad"}`}>gates {gates}</span>}
          </summary>
          <IntentDetails of={intent} />
        </details>
        {work.length > 0 && (
          <p class={`merge-state ${intent.would_merge === false ? "conflicting" : ""}`}>{work.join(" · ")}</p>
        )}
        {intent.paused && <p class="reason">It is {WAITING_FOR[intent.paused]}.</p>}
        {flaw && <p class="reason">Nothing can be stacked on this work: {FLAWS[flaw]}.</p>}
        {base && (
          <p class="reason">
            Waits for commits that it lacks: {base.branch} {base.evidence}
          </p>
        )}
        {conflicts
          .slice(0, MOST_REASONS)
          .map(({ intent: other, developer, summary, activity, paused, flaw, evidence }) => (
            <p key={other} class="reason">
              Waits for{" "}
              <button type="button" class="link clip" onClick={() => goToIntent(other)}>
                {summary}
              </button>
              {developer && ` by ${developer}`}, which{" "}
              {paused ? `is ${WAITING_FOR[paused]}, and ` : ACTIVITY[activity]}
              {evidence}
              {flaw && ` (${FLAWS[flaw]})`}
            </p>
          ))}
        {conflicts.length > MOST_REASONS && <p class="reason">Waits for others too.</p>}
        {intent.conflicts_with
          .slice(0, MOST_REASONS)
          .map(({ intent: other, agent, branch, files, certain }) => (
            <p key={other} class="reason">
              {certain ? "Conflicts" : "May conflict"} with{" "}
              <button type="button" class="link clip" onClick={() => goToIntent(other)}>
                {branch ?? agent}
              </button>{" "}
              in {listSome(files, 3)}
            </p>
          ))}
      </div>
      <div class="buttons">
        {onLand && (
          <button
            type="button"
            title="Test it on top of the base branch, and put it there"
            aria-label={`Land ${summary}`}
            onClick={onLand}
          >
            Land
          </button>
        )}
        {buttons.map(([action, label, meaning]) => (
          <button
            key={action}
            type="button"
            title={meaning}
            aria-label={`${label} ${summary}`}
            // The second half of a double click may be meant for a dialog that the first has closed.
            onClick={({ detail }) => detail < 2 && onOverride(action)}
          >
            {label}
          </button>
        ))}
      </div>
    </li>
  );
}

function IntentDetails({ of: { steps, claims, changed_files } }: { of: IntentView }): JSX.Element {
  return (
    <dl class="facts">
      <dt>Steps</dt>
      <dd>
        {steps.length === 0 && "None given"}
        <ol>
          {steps.map((step, index) => (
            <li key={index}>{step}</li>
          ))}
        </ol>
      </dd>
      <dt>Claims</dt>
      <dd>{claims.length > 0 ? <Names of={claims} /> : "None granted"}</dd>
      <dt>Changed</dt>
      <dd>{changed_files.length > 0 ? <Names of={changed_files} /> : "Nothing yet"}</dd>
    </dl>
  );
}
