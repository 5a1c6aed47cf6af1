import type { JSX } from "preact";
import { countOf } from "../../../core/quantities.ts";
import type { Views } from "../../views.ts";
import type { PageProps } from "../pages.ts";
import { Entries, Expandable, Section } from "../parts/blocks.tsx";
import { ListWithDetail } from "../parts/list-with-detail.tsx";
import { Empty, Loaded, More } from "../parts/states.tsx";
import { Age, Id, Meta, Names, Reference, State } from "../parts/words.tsx";

export function ThreadsPage({ live, choice }: PageProps): JSX.Element {
  return (
    <Loaded from={live.read("threads")}>
      {(threads) =>
        threads.items.length === 0 ? (
          <Empty title="There are no threads yet" command="tether thread create OBJECTIVE">
            An agent's plan starts one, and so can you. It keeps the steps, decisions and failures for whoever
            comes next.
          </Empty>
        ) : (
          <ListWithDetail
            view="threads"
            choice={choice}
            rows={threads.items.map(({ id, objective, state, branch, failures, updatedAt }) => ({
              id,
              title: objective,
              meta: (
                <Meta
                  of={[
                    <State key="state" is={state} />,
                    branch,
                    failures && countOf(failures, "failure"),
                    <Age key="age" of={updatedAt} />,
                  ]}
                />
              ),
            }))}
            footer={<More of={threads} text="Older ones are in `tether thread list --all`." />}
          >
            <Loaded from={live.read("thread", choice)}>{(thread) => <ThreadDetail {...thread} />}</Loaded>
          </ListWithDetail>
        )
      }
    </Loaded>
  );
}

function ThreadDetail(thread: Views["thread"]): JSX.Element {
  const { id, objective, approach, state, branch, version, verification, files } = thread;
  return (
    <>
      <header>
        <h2>{objective}</h2>
        <Meta
          of={[
            <State key="state" is={state} />,
            verification && <State is="verified" />,
            branch,
            `version ${version}`,
            <Id key="id" of={id} />,
          ]}
        />
      </header>
      {approach && approach !== objective && (
        <Section title="Approach">
          <p class="prose">{approach}</p>
        </Section>
      )}
      <Entries title="Requirements" of={thread.requirements}>
        {(text) => <Note text={text} />}
      </Entries>
      <Entries title="Steps" of={thread.steps}>
        {(step) => (
          <Note text={`${step.id}. ${step.text}${step.required ? "" : " (optional)"}`} state={step.state} />
        )}
      </Entries>
      <Entries title="Decisions" of={thread.decisions}>
        {(decision) => <Note {...decision} />}
      </Entries>
      <Entries title="Failures" of={thread.failures}>
        {(failure) => <Note {...failure} state={failure.resolvedAt === null ? "failed" : "resolved"} />}
      </Entries>
      <Entries title="Evidence" of={thread.evidence}>
        {({ command, outcome, output, at }) => (
          <Expandable name={`check ${at} ${command.length}`} output={output}>
            <code class="grows">{command}</code>
            <Meta of={[<State key="state" is={outcome} />, <Age key="age" of={at} />]} />
          </Expandable>
        )}
      </Entries>
      <Entries title="Checkpoints" of={thread.checkpoints}>
        {(checkpoint) => <Note {...checkpoint} />}
      </Entries>
      <Entries title="Handoffs" of={thread.handoffs}>
        {(handoff) => <Note {...handoff} />}
      </Entries>
      {files.length > 0 && (
        <Section title="Files">
          <Names of={files} />
        </Section>
      )}
      <Entries title="Episodes" of={thread.episodes} rest="tether feedback --limit N">
        {({ prompt, outcome, sessionId }) => (
          <Note text={prompt} state={outcome ?? "active"} sessionId={sessionId} />
        )}
      </Entries>
      <Entries title="History" of={thread.transitions}>
        {({ to, reason, at }) => <Note text={`Became ${to}, as ${reason}`} at={at} />}
      </Entries>
    </>
  );
}

function Note({
  text,
  state,
  sessionId,
  at,
}: {
  text: string;
  state?: string;
  sessionId?: string | null;
  at?: number;
}): JSX.Element {
  return (
    <div class="line">
      <span class="grows">{text || "No note"}</span>
      <Meta
        of={[
          state && <State is={state} />,
          sessionId && <Reference to="session" id={sessionId} />,
          at && <Age of={at} />,
        ]}
      />
    </div>
  );
}
