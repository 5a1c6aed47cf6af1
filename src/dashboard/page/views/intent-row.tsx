import type { JSX } from "preact";
import { listSome, shortId, truncate } from "../../../core/text.ts";
import { FLAWS } from "../../../intents/flaw-wording.ts";
import type { IntentView } from "../../../intents/intent-view.ts";
import { describeMergeState } from "../../../intents/merge-state.ts";
import { WAITING_FOR } from "../../../intents/pause-wording.ts";
import type { Conflict } from "../../../intents/verdict.ts";
import type { Override, WorkRow } from "../../views.ts";
import { goToIntent, Who } from "../parts/who.tsx";
import { Elapsed, Names, State } from "../parts/words.tsx";

const MOST_REASONS = 3;
const LONGEST_NAME = 120;
const ACTIVITY: Record<Conflict["activity"], string> = {
  working: "",
  idle: "is idle and ",
  queued: "is ahead in the queue and ",
  unmerged: "is finished but not merged, and ",
};
const BUTTONS: Record<Override, [label: string, meaning: string]> = {
  allow: ["Allow", "Let it continue despite the collision"],
  replan: ["Replan", "Have its agent plan around the collision"],
  release: ["Release", "Drop its claims or unmerged work, or cancel its wait"],
};
const ENDING_REPLAN: [label: string, meaning: string] = [
  "End to replan",
  "It has no agent running that could plan again, so this ends it. Run it again with another plan",
];

export function IntentRow({
  intent,
  onOverride,
  onLand,
}: {
  intent: WorkRow;
  onOverride(action: Override): void;
  onLand(): void;
}): JSX.Element {
  const { id, state, summary, conflicts, gates, flaw, blocked_by_base: base, mayOverride } = intent;
  const actions: Override[] = state === "held" ? ["allow", "replan", "release"] : ["release"];
  const buttons = (mayOverride ? actions : []).map(
    (action) =>
      [action, ...(action === "replan" && intent.replanEndsIt ? ENDING_REPLAN : BUTTONS[action])] as const,
  );
  // The gates have a badge of their own.
  const work = describeMergeState(intent).filter((phrase) => phrase !== `gates ${gates}`);
  return (
    <li id={`intent-${id}`} tabIndex={-1} aria-label={summary} data-row>
      <div class="standing">
        <State is={intent.paused ? "paused" : state === "active" && intent.idle ? "idle" : state} />
        <Elapsed since={intent.held_since ?? intent.created_at} />
      </div>
      <div>
        <details data-fold={id}>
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
              <button type="button" class="link" onClick={() => goToIntent(other)}>
                {truncate(summary, LONGEST_NAME)}
              </button>
              {developer && ` by ${developer}`}, which{" "}
              {paused ? `is ${WAITING_FOR[paused]}, and ` : ACTIVITY[activity]}
              {evidence}
              {flaw && ` (${FLAWS[flaw]})`}
            </p>
          ))}
        <Others lead="Waits for" of={intent.waitsFor} id={id} />
        {intent.conflicts_with
          .slice(0, MOST_REASONS)
          .map(({ intent: other, agent, branch, files, certain }) => (
            <p key={other} class="reason">
              {certain ? "Conflicts" : "May conflict"} with{" "}
              <button type="button" class="link" onClick={() => goToIntent(other)}>
                {branch ?? agent}
              </button>{" "}
              in {listSome(files, 3)}
            </p>
          ))}
        <Others lead="May conflict with" of={intent.conflicts_with.length} id={id} />
      </div>
      <div class="buttons">
        {intent.mayLand && (
          <button
            type="button"
            title="Test it on top of the base branch, and put it there"
            aria-label={`Land ${summary}`}
            aria-haspopup="dialog"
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
            aria-haspopup={action === "release" ? "dialog" : undefined}
            onClick={() => onOverride(action)}
          >
            {label}
          </button>
        ))}
      </div>
    </li>
  );
}

/** The line for the reasons past the first few, if there are any. */
function Others({ lead, of: count, id }: { lead: string; of: number; id: string }): JSX.Element | null {
  if (count <= MOST_REASONS) return null;
  return (
    <p class="reason">
      {lead} {count - MOST_REASONS} more, which <code>tether status {shortId(id)}</code> lists.
    </p>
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
