import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../../core/errors.ts";
import { truncate } from "../../../core/text.ts";
import type { IntentView } from "../../../intents/intent-view.ts";
import type { Override } from "../../views.ts";
import type { PageProps } from "../pages.ts";
import { Section } from "../parts/blocks.tsx";
import { Empty, Loaded, More, Problem } from "../parts/states.tsx";
import { Meta } from "../parts/words.tsx";
import { ConfirmRelease } from "./confirm-release.tsx";
import { IntentRow } from "./intent-row.tsx";
import { WaitGraph } from "./wait-graph.tsx";

const DONE: Record<Override, string> = {
  allow: "Allowed",
  replan: "Asked for another plan for",
  release: "Released",
};

export function WorkPage({ live }: PageProps): JSX.Element {
  const [toRelease, setToRelease] = useState<IntentView>();
  const [outcome, setOutcome] = useState<{ lead: string; error?: string }>();

  function override(action: Override, { id, summary }: IntentView): void {
    const name = `“${truncate(summary, 80)}”`;
    live.override(action, id).then(
      () => setOutcome({ lead: `${DONE[action]} ${name}.` }),
      (error) => setOutcome({ lead: `Could not ${action} ${name}:`, error: messageOf(error) }),
    );
  }

  return (
    <>
      <Loaded from={live.read("work")}>
        {({ items, counts, hasMore }) =>
          items.length === 0 ? (
            <Empty title="Nobody is working here" command="tether wrap claude">
              Start an agent, and its plan appears as soon as it states one.
            </Empty>
          ) : (
            <>
              <WaitGraph intents={items} />
              <Section
                title="Intents"
                aside={
                  <Meta of={Object.entries(counts).map(([state, count]) => count && `${count} ${state}`)} />
                }
              >
                <ul class="panel intents">
                  {items.map((intent) => (
                    <IntentRow
                      key={intent.id}
                      intent={intent}
                      onOverride={(action) =>
                        action === "release" ? setToRelease(intent) : override(action, intent)
                      }
                    />
                  ))}
                </ul>
                <More
                  of={{ hasMore }}
                  text={`Only ${items.length} are shown. \`tether status\` lists them all.`}
                />
              </Section>
            </>
          )
        }
      </Loaded>
      {toRelease && (
        <ConfirmRelease
          intent={toRelease}
          onConfirm={() => override("release", toRelease)}
          onClose={() => setToRelease(undefined)}
        />
      )}
      <div class="outcome" aria-live="polite">
        {outcome && (
          <div class="panel">
            {outcome.error ? <Problem lead={outcome.lead} text={outcome.error} /> : <p>{outcome.lead}</p>}
            <button type="button" onClick={() => setOutcome(undefined)}>
              Dismiss
            </button>
          </div>
        )}
      </div>
    </>
  );
}
