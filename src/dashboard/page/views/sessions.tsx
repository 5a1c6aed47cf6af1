import type { JSX } from "preact";
import { countOf, formatDuration } from "../../../core/quantities.ts";
import { shortId } from "../../../core/text.ts";
import type { SessionSummary } from "../../../harness/api.d.ts";
import type { SessionEntry, Views } from "../../views.ts";
import { linkTo } from "../address.ts";
import type { PageProps } from "../pages.ts";
import { Entries, Expandable, Section } from "../parts/blocks.tsx";
import { ListWithDetail } from "../parts/list-with-detail.tsx";
import { Empty, Hint, Loaded, More } from "../parts/states.tsx";
import { Age, Id, Meta, Reference, State } from "../parts/words.tsx";
import { Shown } from "./context.tsx";

export function SessionsPage({ live, choice }: PageProps): JSX.Element {
  return (
    <Loaded from={live.read("sessions")}>
      {(sessions) =>
        sessions.items.length === 0 ? (
          <Empty title="There are no sessions yet" command="tether run GOAL">
            Every run, pipeline and wrapped agent is recorded, with each of its turns and gates.
          </Empty>
        ) : (
          <ListWithDetail
            view="sessions"
            choice={choice}
            rows={sessions.items.map((session) => ({
              id: session.id,
              title: session.goal || "No prompt yet",
              meta: (
                <Meta
                  of={[
                    <State key="state" is={session.state} />,
                    agentOf(session),
                    <Age key="age" of={session.created_at} />,
                  ]}
                />
              ),
            }))}
            footer={<More of={sessions} text="Older ones are in `tether list --json`." />}
          >
            <Loaded from={live.read("session", choice)}>{(session) => <SessionDetail {...session} />}</Loaded>
          </ListWithDetail>
        )
      }
    </Loaded>
  );
}

function SessionDetail({ summary, happenings, gates, episodes }: Views["session"]): JSX.Element {
  const { id, goal, state, model, skill, steps, tokens, root, stages } = summary;
  const endings = { Result: summary.result, Question: summary.question, Failure: summary.error };
  const shown = episodes.items.flatMap((episode) => episode.shown);
  return (
    <>
      <header>
        <h2 class="clamp">{goal || "No prompt yet"}</h2>
        <Meta
          of={[
            <State key="state" is={state} />,
            agentOf(summary),
            model,
            skill,
            countOf(steps, "step"),
            countOf(tokens.input + tokens.output, "token"),
            <Id key="id" of={id} />,
            root && <Reference to="session" id={root} />,
          ]}
        />
      </header>
      {Object.entries(endings).map(
        ([title, text]) =>
          text && (
            <Section key={title} title={title}>
              <p class="prose">{text}</p>
            </Section>
          ),
      )}
      {summary.question && <Hint text={`Answer with \`tether send ${shortId(root ?? id)} TEXT\`.`} />}
      <Entries title="Stages" of={stages}>
        {(stage) => (
          <div class="line">
            <a class="grows" href={linkTo("sessions", stage.id)}>
              {stage.stage}
            </a>
            <Meta of={[<State key="state" is={stage.state} />, countOf(stage.steps, "step")]} />
          </div>
        )}
      </Entries>
      <Entries title="Gates" of={gates.items}>
        {({ command, outcome, output, step, durationMs }) => (
          <Expandable output={output}>
            <span class="step">{step}</span>
            <code class="grows">{command}</code>
            <Meta
              of={[<State key="state" is={outcome} />, durationMs >= 1000 && formatDuration(durationMs)]}
            />
          </Expandable>
        )}
      </Entries>
      {happenings.items.length > 0 && (
        <Section title="Turns">
          <More of={happenings} text={`Earlier ones are in \`tether read ${shortId(id)}\`.`} />
          <ol class="entries">
            {happenings.items.map((entry) => (
              <li key={entry.key}>
                <Step of={entry} />
              </li>
            ))}
          </ol>
        </Section>
      )}
      <Entries title="Context shown" of={shown}>
        {(showing) => <Shown of={showing} />}
      </Entries>
    </>
  );
}

function Step({ of: entry }: { of: SessionEntry }): JSX.Element {
  if ("message" in entry) {
    const { kind, text, afterStep } = entry.message;
    return (
      <Expandable output={text}>
        <span class="step" />
        <span class="badge plain">{afterStep === null ? `${kind}, not yet read` : kind}</span>
        <span class="grows clip quiet">{text}</span>
      </Expandable>
    );
  }
  const { turn, isRunning } = entry;
  const state = isRunning ? "running" : turn.eventType;
  return (
    <>
      {turn.text && <p class="prose said">{turn.text}</p>}
      <Expandable output={[turn.toolStdin, !isRunning && turn.output].filter(Boolean).join("\n\n")}>
        <span class="step">{turn.step}</span>
        <code class="grows clamp">{turn.toolCmd ?? "(no tool)"}</code>
        <Meta
          of={[
            state !== "ok" && <State is={state} />,
            turn.durationMs >= 1000 && formatDuration(turn.durationMs),
          ]}
        />
      </Expandable>
    </>
  );
}

function agentOf({ kind, agent }: SessionSummary): string {
  return kind === "pipeline" ? kind : agent;
}
