// The page's link to its server.
import { useEffect, useState } from "preact/hooks";
import { readServerSentEvents } from "../../core/server-sent-events.ts";
import type { LandPreview, LandRun } from "../lander.ts";
import type { Override, Topic, TopicUpdate, Views, WorkRow } from "../views.ts";

const RETRY_MS = 1500;
/** The views that stay on show when a read fails, as a master comes back. A forgotten memory must not stay. */
const KEPT_THROUGH_FAILURES = ["work", "timeline"];

export type LinkState = "connecting" | "live" | "lost" | "refused";

/** The latest of a topic. After a failure it may have both the last view, and why there is no newer one. */
export interface TopicReading<View> {
  view?: View;
  error?: string;
}

export interface Live {
  link: LinkState;
  read<T extends Topic>(topic: T, argument?: string): TopicReading<Views[T]>;
  /** Sends an override. Throws the master's reason if it refuses. */
  override(action: Override, intent: Pick<WorkRow, "id" | "situation">): Promise<void>;
  /** The dry run of landing an id or a branch; with none, all finished work. */
  previewLanding(work: string | undefined): Promise<LandPreview>;
  /** Starts a landing, which `landing` then follows. */
  land(preview: LandPreview): Promise<void>;
  landing: LandRun | undefined;
}

export function watchOf(topic: Topic, argument = ""): string {
  return argument ? `${topic}:${argument}` : topic;
}

/** Keeps the watched views current. A tab that is out of sight watches nothing. */
export function useLive(token: string | null, topics: string[]): Live {
  const [landing, setLanding] = useState<string>();
  const watches = landing ? [...topics, watchOf("landing", landing)] : topics;
  const [link, setLink] = useState<LinkState>("connecting");
  const [readings, setReadings] = useState<Record<string, TopicReading<unknown>>>({});
  const isVisible = useVisibility();
  const query = String(new URLSearchParams(watches.map((watch) => ["watch", watch])));

  useEffect(() => {
    if (!token || !isVisible) return undefined;
    const stop = new AbortController();
    void follow(
      `/api/live?${query}`,
      { ...withToken(token), signal: stop.signal },
      setLink,
      ({ watch, ...reading }) =>
        setReadings((known) => ({
          ...Object.fromEntries(Object.entries(known).filter(([name]) => watches.includes(name))),
          [watch]: {
            view: KEPT_THROUGH_FAILURES.includes(watch) ? known[watch]?.view : undefined,
            ...reading,
          },
        })),
    );
    return () => stop.abort();
  }, [token, query, isVisible]);

  return {
    link,
    read: <T extends Topic>(topic: T, argument?: string) =>
      (readings[watchOf(topic, argument)] ?? {}) as TopicReading<Views[T]>,
    async override(action, { id, situation }) {
      await post(
        token,
        `/api/intents/${encodeURIComponent(id)}/${action}?${new URLSearchParams({ seen: situation })}`,
      );
    },
    async previewLanding(work) {
      const query = work === undefined ? "" : `?${new URLSearchParams({ work })}`;
      return (await post(token, `/api/landings${query}`)).json();
    },
    async land({ id }) {
      await post(token, `/api/landings/${id}/confirm`);
      setLanding(id);
    },
    landing: readings[watchOf("landing", landing)]?.view as LandRun | undefined,
  };
}

/** Throws the server's reason if it refuses. */
async function post(token: string | null, path: string): Promise<Response> {
  const response = await fetch(path, { ...withToken(token), method: "POST" }).catch(() => {
    throw new Error("`tether dashboard` did not answer.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/** Follows the server's events, and reconnects. It uses fetch, as an EventSource cannot send a header. */
async function follow(
  path: string,
  request: RequestInit & { signal: AbortSignal },
  onLink: (link: LinkState) => void,
  onUpdate: (update: TopicUpdate) => void,
): Promise<void> {
  while (!request.signal.aborted) {
    try {
      const { status, body } = await fetch(path, request);
      if (status === 401) return onLink("refused");
      if (status === 200 && body) {
        onLink("live");
        for await (const data of readServerSentEvents(chunksOf(body))) onUpdate(JSON.parse(data));
      }
    } catch {
      // A stream that breaks means the same as one that ends.
    }
    if (request.signal.aborted) return;
    onLink("lost");
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** The chunks of a stream, which not every browser can iterate itself. */
async function* chunksOf(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = body.getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
}

function withToken(token: string | null): RequestInit {
  return { headers: { authorization: `Bearer ${token}` } };
}

function useVisibility(): boolean {
  const [isVisible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = (): void => setVisible(!document.hidden);
    update();
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  return isVisible;
}
