import type { JSX } from "preact";
import { describeForgotten, type Showing } from "../../../memory/episodes/episode.ts";
import type { EpisodeWithNotes } from "../../../memory/episodes/feedback.ts";
import { linkTo } from "../address.ts";
import type { PageProps } from "../pages.ts";
import { Empty, Hint, Loaded, More } from "../parts/states.tsx";
import { Age, Id, Meta, Reference, State } from "../parts/words.tsx";

export function ContextPage({ live }: PageProps): JSX.Element {
  return (
    <Loaded from={live.read("context")}>
      {(episodes) =>
        episodes.items.length === 0 ? (
          <Empty title="No agent has been prompted yet" command="tether context PROMPT">
            Each prompt goes out with the notes that bear on it. You can see now what one would get.
          </Empty>
        ) : (
          <>
            <ul class="panel episodes">
              {episodes.items.map((episode) => (
                <Episode key={episode.id} {...episode} />
              ))}
            </ul>
            <More of={episodes} text="Older episodes are in `tether feedback --limit N`." />
            <Hint text="An effect is inferred from an episode's checks. Set it yourself with `tether feedback ID helped`, or `hurt`." />
          </>
        )
      }
    </Loaded>
  );
}

function Episode({
  id,
  prompt,
  outcome,
  sessionId,
  threadId,
  startedAt,
  shown,
  forgotten,
}: EpisodeWithNotes): JSX.Element {
  return (
    <li>
      <div>
        <p class="title">{prompt}</p>
        <Meta
          of={[
            <State key="state" is={outcome ?? "active"} />,
            <Age key="age" of={startedAt} />,
            <Id key="id" of={id} />,
          ]}
        />
        <Meta
          of={[
            <Reference key="session" to="session" id={sessionId} />,
            threadId && <Reference to="thread" id={threadId} />,
          ]}
        />
      </div>
      <div>
        {shown.length + forgotten === 0 && <p class="quiet">No notes were shown.</p>}
        {shown.map((showing) => (
          <Shown key={`${showing.kind} ${showing.ref}`} of={showing} />
        ))}
        <Forgotten count={forgotten} />
      </div>
    </li>
  );
}

export function Shown({ of: { kind, ref: id, text, effect, basis } }: { of: Showing }): JSX.Element {
  return (
    <div class="line shown">
      <a href={kind === "thread" ? linkTo("threads", id) : linkTo("memories", `${kind}:${id}`)}>{kind}</a>
      <span class="grows prose">{text}</span>
      <Meta of={[<State key="state" is={effect} />, basis && `by ${basis}`]} />
    </div>
  );
}

export function Forgotten({ count }: { count: number }): JSX.Element | null {
  return count > 0 ? <p class="shown quiet">{describeForgotten(count)}.</p> : null;
}
