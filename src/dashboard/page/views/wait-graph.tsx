import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { IntentView } from "../../../intents/intent-view.ts";
import type { Conflict } from "../../../intents/verdict.ts";
import { Section } from "../parts/blocks.tsx";
import { More } from "../parts/states.tsx";
import { goToIntent } from "../parts/who.tsx";
import { Meta, State, toneOf } from "../parts/words.tsx";
import { type Box, layOutWaits } from "./wait-layout.ts";

const MOST_WAITERS = 20;
const LEAST_ZOOM = 0.75;

export function WaitGraph({ intents }: { intents: IntentView[] }): JSX.Element {
  const waiters = intents.filter(({ conflicts }) => conflicts.length > 0);
  const drawn = useMemo(() => waiters.length > 0 && layOutWaits(waiters.slice(0, MOST_WAITERS)), [intents]);
  if (!drawn)
    return (
      <Section title="Who waits for whom">
        <p class="panel all-clear quiet">Nobody is waiting.</p>
      </Section>
    );

  const { width, height, nodes, edges } = drawn;
  return (
    <Section
      title="Who waits for whom"
      aside={<span class="quiet">An arrow points at what is in the way</span>}
    >
      <Fitted width={width} height={height}>
        <svg width={width} height={height} aria-hidden="true">
          <marker
            id="arrowhead"
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="6"
            markerHeight="6"
            orient="auto"
          >
            <path d="M0,0L8,4L0,8z" />
          </marker>
          {edges.map(({ key, path, conflict }) => (
            <path key={key} d={path} class={`wait ${conflict.activity}`} marker-end="url(#arrowhead)" />
          ))}
        </svg>
        {edges.map(({ key, box, conflict }) => (
          // Captions are hidden from screen readers, as the rows below say the same in sentences.
          <div key={key} class="why" style={placed(box)} title={conflict.evidence} aria-hidden="true">
            {captionOf(conflict).map((line) => (
              <span key={line} class="clip">
                {line}
              </span>
            ))}
          </div>
        ))}
        {nodes.map(({ id, box, state, summary, developer, agent, branch }) => (
          <button
            key={id}
            type="button"
            class={`node ${toneOf(state)}`}
            style={placed(box)}
            title={summary}
            onClick={() => goToIntent(id)}
          >
            <span class="title clamp">{summary}</span>
            <Meta of={[<State key="state" is={state} />, developer, agent, branch]} />
          </button>
        ))}
      </Fitted>
      <More
        of={{ hasMore: waiters.length > MOST_WAITERS }}
        text={`Only the first ${MOST_WAITERS} waiters are drawn.`}
      />
    </Section>
  );
}

/** Shrinks a wide graph while it stays legible, and beyond that lets it scroll. */
function Fitted({
  width,
  height,
  children,
}: {
  width: number;
  height: number;
  children: ComponentChildren;
}): JSX.Element {
  const panel = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(width);
  useLayoutEffect(() => {
    // The width is set a frame later, since the zoom changes the height of what is being observed.
    const observer = new ResizeObserver(([entry]) =>
      requestAnimationFrame(() => entry && setRoom(Math.floor(entry.contentRect.width))),
    );
    if (panel.current) observer.observe(panel.current);
    return () => observer.disconnect();
  }, []);
  const zoom = String(Math.max(LEAST_ZOOM, Math.min(1, room / width)));
  return (
    <div ref={panel} class="panel scrolls graph">
      <div style={{ width: `${width}px`, height: `${height}px`, zoom }}>{children}</div>
    </div>
  );
}

function placed(box: Box): Record<string, string> {
  return Object.fromEntries(Object.entries(box).map(([side, length]) => [side, `${length}px`]));
}

/** An arrow's caption, as a line above it and one below: "also changes", "login.js#signIn". */
function captionOf({ evidence, activity }: Conflict): string[] {
  if (activity === "queued") return ["is ahead", "in the queue"];
  const words = evidence.replace(/, which .*|[^\s/]+\/(?=\S)/g, "").split(" ");
  const target = words.findIndex((word) => /\w[.#]\w/.test(word));
  const split = target > 0 ? target : Math.ceil(words.length / 2);
  return [words.slice(0, split).join(" "), words.slice(split).join(" ")];
}
