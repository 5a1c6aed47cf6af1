import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../core/errors.ts";
import { listSome, shortId, truncate } from "../../../core/text.ts";
import type { IntentView } from "../../../intents/intent-view.ts";
import type { EntryView } from "../../../landing/queue/view.ts";
import type { LandPreview, LandRun } from "../../lander.ts";
import type { Override, WorkRow } from "../../views.ts";
import type { PageProps } from "../pages.ts";
import { Section } from "../parts/blocks.tsx";
import { Empty, Loaded, More, Problem, TextWithCommands } from "../parts/states.tsx";
import { Meta } from "../parts/words.tsx";
import { ConfirmLand, type LandTarget } from "./confirm-land.tsx";
import { ConfirmRelease } from "./confirm-release.tsx";
import { IntentRow } from "./intent-row.tsx";
import { Queue } from "./queue.tsx";
import { WaitGraph } from "./wait-graph.tsx";

const DONE: Record<Override, string> = {
  allow: "Allowed",
  replan: "Asked for another plan for",
  release: "Released",
};

interface Outcome {
  lead: string;
  error?: string;
}

export function WorkPage({ live }: PageProps): JSX.Element {
  const [toRelease, setToRelease] = useState<IntentView>();
  const [outcome, setOutcome] = useState<Outcome>();
  const [toLand, setToLand] = useState<LandTarget>();
  const { landing } = live;
  useEffect(() => {
    if (landing) setOutcome(outcomeOf(landing));
  }, [landing?.id, Boolean(landing?.report ?? landing?.error)]);

  function land(preview: LandPreview): void {
    live.land(preview).catch((error) => setOutcome({ lead: "Could not land:", error: messageOf(error) }));
  }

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
        {({ items, counts, hasMore, queue }) =>
          items.length === 0 ? (
            <>
              <Queue of={queue} onLand={(name) => setToLand({ name })} />
              <Empty title="Nobody is working here" command="tether wrap claude">
                Start an agent, and its plan appears as soon as it states one.
              </Empty>
            </>
          ) : (
            <>
              <WaitGraph intents={items} />
              <Queue of={queue} onLand={(name) => setToLand({ name })} />
              <Section
                title="Intents"
                aside={
                  <div class="buttons">
                    <Meta of={Object.entries(counts).map(([state, count]) => count && `${count} ${state}`)} />
                    {items.some((intent) => canLand(intent, queue.items)) && (
                      <button type="button" onClick={() => setToLand({})}>
                        Land all
                      </button>
                    )}
                  </div>
                }
              >
                <ul class="panel intents">
                  {items.map((intent) => (
                    <IntentRow
                      key={intent.id}
                      intent={intent}
                      onLand={
                        canLand(intent, queue.items)
                          ? () => setToLand({ name: intent.id, flaw: intent.flaw })
                          : undefined
                      }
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
      {toLand && (
        <ConfirmLand live={live} target={toLand} onConfirm={land} onClose={() => setToLand(undefined)} />
      )}
      <div class="outcome" aria-live="polite">
        {outcome && (
          <div class="panel">
            {outcome.error ? (
              <Problem lead={outcome.lead} text={outcome.error} />
            ) : (
              <p>
                <TextWithCommands text={outcome.lead} />
              </p>
            )}
            <button type="button" onClick={() => setOutcome(undefined)}>
              Dismiss
            </button>
          </div>
        )}
      </div>
    </>
  );
}

/** Whether to offer it: it has finished work in this clone that is not in the queue. `tether land` still decides. */
function canLand({ state, idle, paused, committed, branch }: WorkRow, queue: EntryView[]): boolean {
  const isQueued = queue.some((entry) => entry.branch === branch && entry.position !== null);
  return (state === "unmerged" || (idle && !paused)) && committed !== null && !isQueued;
}

function outcomeOf({ report, error }: LandRun): Outcome {
  if (!report) return error ? { lead: "Could not land:", error } : { lead: "Landing…" };
  const { entries, base_branch, gates, undo } = report;
  const named = (hasLanded: boolean): string =>
    listSome(
      entries.flatMap(({ branch, state }) => ((state === "landed") === hasLanded ? branch : [])),
      3,
    );
  const [landed, others] = [named(true), named(false)];
  const tested = gates.length > 0 ? "" : ", untested";
  const sequel = undo ? ` \`tether undo ${shortId(undo)}\` takes that back.` : "";
  const success = landed && `Landed ${landed} on ${base_branch}${tested}.${sequel}`;
  return others
    ? { lead: `${others} did not land.`, error: `The queue says why. ${success}` }
    : { lead: success };
}
