import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../core/errors.ts";
import { listSome, shortId, truncate } from "../../../core/text.ts";
import type { LandPreview, LandRun } from "../../lander.ts";
import type { Override, WorkRow } from "../../views.ts";
import type { PageProps } from "../pages.ts";
import { Section } from "../parts/blocks.tsx";
import { Empty, Loaded, More, Problem, TextWithCommands } from "../parts/states.tsx";
import { goToIntent } from "../parts/who.tsx";
import { Meta } from "../parts/words.tsx";
import { ConfirmLand } from "./confirm-land.tsx";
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

export function WorkPage({ live, choice }: PageProps): JSX.Element {
  const work = live.read("work");
  const rows = work.view?.items ?? [];
  /** The intent as it stood when its Release was pressed. */
  const [toRelease, setToRelease] = useState<WorkRow>();
  const [outcome, setOutcome] = useState<Outcome>();
  const [toLand, setToLand] = useState<{ name?: string }>();
  const isChosenShown = rows.some(({ id }) => id === choice);
  useEffect(() => goToIntent(choice), [choice, isChosenShown]);

  const isReleaseCurrent = rows.some(
    ({ id, situation }) => id === toRelease?.id && situation === toRelease.situation,
  );
  useEffect(() => {
    if (!toRelease || isReleaseCurrent) return;
    setToRelease(undefined);
    setOutcome({
      lead: `${nameOf(toRelease)} changed state while you were asked, so this page did not release it.`,
    });
  }, [toRelease, isReleaseCurrent]);

  const { landing } = live;
  useEffect(() => {
    if (landing) setOutcome(outcomeOf(landing));
  }, [landing?.id, Boolean(landing?.report ?? landing?.error)]);

  function land(preview: LandPreview): void {
    live.land(preview).catch((error) => setOutcome({ lead: "Could not land:", error: messageOf(error) }));
  }

  function override(action: Override, intent: WorkRow): void {
    const name = nameOf(intent);
    const ends = action === "replan" && intent.replanEndsIt;
    const lead = ends ? `Ended ${name}. Run it again with another plan.` : `${DONE[action]} ${name}.`;
    live.override(action, intent).then(
      () => setOutcome({ lead }),
      (error) => setOutcome({ lead: `Could not ${action} ${name}:`, error: messageOf(error) }),
    );
  }

  return (
    <>
      <Loaded from={work}>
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
                    {items.some(({ mayLand }) => mayLand) && (
                      <button type="button" aria-haspopup="dialog" onClick={() => setToLand({})}>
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
                      onLand={() => setToLand({ name: intent.id })}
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
      {toRelease && isReleaseCurrent && (
        <ConfirmRelease
          intent={toRelease}
          onConfirm={() => {
            setToRelease(undefined);
            override("release", toRelease);
          }}
          onClose={() => setToRelease(undefined)}
        />
      )}
      {toLand && (
        <ConfirmLand
          live={live}
          name={toLand.name}
          rows={rows}
          onConfirm={land}
          onClose={() => setToLand(undefined)}
        />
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

function nameOf({ summary }: WorkRow): string {
  return `“${truncate(summary, 80)}”`;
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
