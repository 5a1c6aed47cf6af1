import type { JSX } from "preact";
import { countOf, formatDuration } from "../../../core/quantities.ts";
import { shortId } from "../../../core/text.ts";
import type { SessionSummary } from "../../../harness/api.d.ts";
import { GATE_MARKS, type SessionEntry, type Views } from "../../views.ts";
import { linkTo } from "../address.ts";
import type { PageProps } from "../pages.ts";
import { Entries, Expandable, Section } from "../parts/blocks.tsx";
import { ListWithDetail } from "../parts/list-with-detail.tsx";
import { Search } from "../parts/search.tsx";
import { Empty, Hint, Loaded, More } from "../parts/states.tsx";
import { Age, Id, Meta, Reference, State } from "../parts/words.tsx";
import { Forgotten, Shown } from "./context.tsx";

export function SessionsPage(props: PageProps): JSX.Element {
  return (
    <>
      <Search view="sessions" text={props.filter} hint="Goal, agent, model, state or “gate failed”" />
      <Sessions {...props} />
    </>
  );
}

function Sessions({ live, choice, filter }: PageProps): JSX.Element {
  return (
    <Loaded from={live.read("sessions", filter)}>
      {(sessions) =>
        sessions.items.length === 0 ? (
          <Empty
            title={filter ? "No session has all those words" : "There are no sessions yet"}
            command="tether run GOAL"
          >
            Every run, pipeline and wrapped agent is recorded, with each of its turns and gates.
          </Empty>
        ) : (
          <ListWithDetail
            view="sessions"
            choice={choice}
            filter={filter}
            rows={sessions.items.map((session) => ({
              id: session.id,
              title: session.goal || "No prompt yet",
              meta: (
                <>
                  <Meta
                    of={[
                      <State key="state" is={session.state} />,
                      agentOf(session),
                      <Age key="age" of={session.created_at} />,
                    ]}
                  />
                  {session.gates && (
                    <span class={`badge ${session.gates === "failing" ? "bad" : "warn"}`}>
                      {GATE_MARKS[session.gates]}
                    </span>
                  )}
                </>
              ),
            }))}
            footer={<More of={sessions} text="Search to find older ones." />}
          >
            <Loaded from={live.read("session", choice)}>{(session) => <SessionDetail {...session} />}</Loaded>
          </ListWithDetail>
        )
      }
    </Loaded>
  );
}

function SessionDetail({
  summary,
  name,
  threads,
  happenings,
  gates,
  episodes,
}: Views["session"]): JSX.Element {
  const { id, goal, state, model, skill, steps, tokens, root, stages } = summary;
  const ownName = root ? shortId(id) : name;
  const endings = { Result: summary.result, Question: summary.question, Failure: summary.error };
  const shown = episodes.items.flatMap((episode) => episode.shown);
  const forgotten = episodes.items.reduce((sum, episode) => sum + episode.forgotten, 0);
  return (
    <>
      <header>
        <h2>{goal || "No prompt yet"}</h2>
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
            ...threads.map((thread) => <Reference key={thread} to="thread" id={thread} />),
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
      {summary.question && <Hint text={`Answer with \`tether send ${name} TEXT\`.`} />}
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
      <Entries title="Gates" of={gates} rest={`tether read --full ${ownName}`}>
        {({ command, outcome, output, step, at, durationMs }) => (
          <Expandable name={`gate ${at} ${command.length}`} output={output}>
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
          <More of={happenings} text={`Earlier ones are in \`tether read ${ownName}\`.`} />
          <ol class="entries">
            {happenings.items.map((entry) => (
              <li key={entry.key}>
                <Step of={entry} />
              </li>
            ))}
          </ol>
        </Section>
      )}
      {(shown.length + forgotten > 0 || episodes.hasMore) && (
        <Section title="Context shown">
          <More of={episodes} text={`That of earlier tasks is in \`tether feedback ${ownName}\`.`} />
          {shown.map((showing) => (
            <Shown key={`${showing.episodeId} ${showing.kind} ${showing.ref}`} of={showing} />
          ))}
          <Forgotten count={forgotten} />
        </Section>
      )}
    </>
  );
}

function Step({ of: entry }: { of: SessionEntry }): JSX.Element {
  if ("message" in entry) {
    const { kind, text, afterStep } = entry.message;
    return (
      <Expandable name={entry.key} output={text}>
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
      <Expandable
        name={entry.key}
        output={[turn.toolStdin, !isRunning && turn.output].filter(Boolean).join("\n\n")}
      >
        <span class="step">{turn.step}</span>
        <code class="grows prose">{turn.toolCmd ?? "(no tool)"}</code>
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
