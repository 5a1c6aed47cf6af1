import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { unique } from "../../../core/text.ts";
import type { IntentView } from "../../../intents/intent-view.ts";
import type { Conflict } from "../../../intents/verdict.ts";
import { Section } from "../parts/blocks.tsx";
import { More } from "../parts/states.tsx";
import { goToIntent } from "../parts/who.tsx";
import { Meta, State, toneOf } from "../parts/words.tsx";
import { type Box, layOutWaits, type WaitLayout } from "./wait-layout.ts";

const MOST_WAITERS = 20;
const LEAST_ZOOM = 0.75;

export function WaitGraph({ intents }: { intents: IntentView[] }): JSX.Element {
  const waiters = intents.filter(({ conflicts }) => conflicts.length > 0);
  const isAnyHeld = intents.some(({ state }) => state === "held");
  const drawn = useMemo(() => waiters.length > 0 && layOutWaits(waiters.slice(0, MOST_WAITERS)), [intents]);
  const panel = useRef<HTMLDivElement>(null);
  const room = useWidth(panel);
  const zoom = drawn ? Math.min(1, room / drawn.width) : 1;
  const fits = drawn && zoom >= LEAST_ZOOM;
  return (
    <Section
      title="Who waits for whom"
      aside={fits && <span class="quiet">An arrow points at what is in the way</span>}
    >
      <div ref={panel} class="panel scrolls graph">
        {!drawn && (
          <p class="all-clear quiet">
            {isAnyHeld ? "Nobody is waiting for another agent." : "Nobody is waiting."}
          </p>
        )}
        {drawn && (fits ? <Arrows {...drawn} zoom={zoom} /> : <WaitList {...drawn} />)}
      </div>
      <More
        of={{ hasMore: waiters.length > MOST_WAITERS }}
        text={`Only the first ${MOST_WAITERS} waiters are drawn.`}
      />
    </Section>
  );
}

function Arrows({ width, height, nodes, edges, zoom }: WaitLayout & { zoom: number }): JSX.Element {
  return (
    <div style={{ width: `${width}px`, height: `${height}px`, zoom: String(zoom) }}>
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
      {nodes.map((node) => (
        <Node key={node.id} {...node} style={placed(node.box)} />
      ))}
    </div>
  );
}

/** The same from top to bottom, for where the arrows would not be legible without scrolling sideways. */
function WaitList({ nodes, edges }: WaitLayout): JSX.Element {
  const nodeOf = (id: string): JSX.Element[] =>
    nodes.filter((node) => node.id === id).map((node) => <Node key={id} {...node} />);
  return (
    <ul class="waits">
      {unique(edges.map(({ waiter }) => waiter)).map((id) => (
        <li key={id}>
          {nodeOf(id)}
          {edges
            .filter(({ waiter }) => waiter === id)
            .map(({ key, conflict }) => (
              <div key={key}>
                <p class="quiet">waits for this, which {captionOf(conflict).join(" ")}</p>
                {nodeOf(conflict.intent)}
              </div>
            ))}
        </li>
      ))}
    </ul>
  );
}

function Node({
  id,
  state,
  summary,
  developer,
  agent,
  branch,
  style,
}: WaitLayout["nodes"][number] & { style?: Record<string, string> }): JSX.Element {
  return (
    <button
      type="button"
      class={`node ${toneOf(state)}`}
      style={style}
      title={summary}
      onClick={() => goToIntent(id)}
    >
      <span class="title clamp">{summary}</span>
      <Meta of={[<State key="state" is={state} />, developer, agent, branch]} />
    </button>
  );
}

function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(innerWidth);
  useLayoutEffect(() => {
    if (!element.current) return undefined;
    setWidth(element.current.clientWidth);
    // The width is set a frame later, since it changes the height of what is being observed.
    const observer = new ResizeObserver(([entry]) =>
      requestAnimationFrame(() => entry && setWidth(Math.floor(entry.contentRect.width))),
    );
    observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return width;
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
