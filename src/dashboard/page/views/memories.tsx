import type { JSX } from "preact";
import { shellWord, shortId } from "../../../core/text.ts";
import type { Memory } from "../../../memory/synthesis/memory.ts";
import type { Views } from "../../views.ts";
import { linkTo } from "../address.ts";
import type { PageProps } from "../pages.ts";
import { Entries, Expandable, Section } from "../parts/blocks.tsx";
import { ListWithDetail } from "../parts/list-with-detail.tsx";
import { Empty, Hint, Loaded, More } from "../parts/states.tsx";
import { Age, Id, Meta, Names, Reference, State } from "../parts/words.tsx";

export function MemoriesPage({ live, choice }: PageProps): JSX.Element {
  return (
    <Loaded from={live.read("memories")}>
      {(memories) =>
        memories.items.length === 0 ? (
          <Empty title="Nothing is remembered" command="tether mem pin KEY VALUE">
            Sessions leave summaries, and synthesis makes memories of them if you turn it on. You can pin a
            fact now.
          </Empty>
        ) : (
          <ListWithDetail
            view="memories"
            choice={choice}
            rows={memories.items.map(({ kind, id, title, text, updatedAt }) => ({
              id: `${kind}:${id}`,
              title: kind === "pin" ? `${title}: ${text}` : title || text,
              meta: <Meta of={[kind, <Age key="age" of={updatedAt} />]} />,
            }))}
            footer={<More of={memories} text="Find older ones with `tether mem search WORDS`." />}
          >
            <Loaded from={live.read("memory", choice)}>{(item) => <MemoryDetail {...item} />}</Loaded>
          </ListWithDetail>
        )
      }
    </Loaded>
  );
}

function MemoryDetail(item: Views["memory"]): JSX.Element {
  const { kind, id, title, text, memory, traces, shown } = item;
  const rest = `tether mem show ${kind === "pin" ? shellWord(id) : shortId(id)}`;
  return (
    <>
      <header>
        <h2>{title}</h2>
        <Meta
          of={[
            kind,
            memory?.kind,
            memory?.corrected && "corrected by you",
            memory?.commit && `at commit ${shortId(memory.commit)}`,
            <Age key="age" of={item.updatedAt} />,
            kind !== "pin" && <Id of={id} />,
          ]}
        />
      </header>
      <p class="prose lead">{text}</p>
      {memory && <Names of={memory.files} />}
      <Entries title="Made of" of={item.observations}>
        {(observation) => <Related {...observation} />}
      </Entries>
      <Entries title="Went into" of={item.memories}>
        {(product) => <Related {...product} />}
      </Entries>
      <Entries title="Traces" of={traces} rest={rest}>
        {(trace) => (
          <Expandable name={trace.id} output={trace.detail}>
            <span class="grows">{trace.heading}</span>
            <Meta of={[<Id key="id" of={trace.id} />]} />
          </Expandable>
        )}
      </Entries>
      <Entries title="Sessions" of={item.sessions}>
        {(session) => (
          <div class="line">
            <a class="grows clamp" href={linkTo("sessions", session.id)}>
              {session.goal || shortId(session.id)}
            </a>
            <Meta of={[session.agent, <Age key="age" of={session.createdAt} />]} />
          </div>
        )}
      </Entries>
      <Entries title="Shown to agents" of={shown} rest={rest}>
        {({ sessionId, effect, basis, at }) => (
          <div class="line">
            <span class="grows">{sessionId && <Reference to="session" id={sessionId} />}</span>
            <Meta
              of={[<State key="state" is={effect} />, basis && `by ${basis}`, <Age key="age" of={at} />]}
            />
          </div>
        )}
      </Entries>
      {shown.items.length === 0 && (
        <Section title="Shown to agents">
          <Hint text="Never. `tether context PROMPT` shows what a prompt would get." />
        </Section>
      )}
    </>
  );
}

function Related({ layer, id, title, text }: Memory): JSX.Element {
  return (
    <div class="related">
      <a href={linkTo("memories", `${layer}:${id}`)}>{title}</a>
      <p class="quiet clamp">{text}</p>
    </div>
  );
}
