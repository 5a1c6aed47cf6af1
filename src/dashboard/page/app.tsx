import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { linkTo, useAddress } from "./address.ts";
import { useLastingFocus, useRowKeys, useShortcuts } from "./keyboard.ts";
import { type LinkState, type Live, useLive } from "./live.ts";
import { PAGES, type Page } from "./pages.ts";
import { Empty, Problem } from "./parts/states.tsx";
import { useLastingPlace } from "./place.ts";
import { useAimedClicks } from "./pointer.ts";

export function App(): JSX.Element {
  const { token, view, choice, filter } = useAddress();
  const page = PAGES.find(({ name }) => name.toLowerCase() === view) ?? PAGES[0];
  const live = useLive(token, ["project", "work", "jobs", ...page.watches(choice, filter)]);
  const project = live.read("project").view?.name;
  useLastingFocus();
  useLastingPlace(linkTo(page.name, choice, filter));
  useShortcuts();
  useRowKeys();
  useAimedClicks();
  useEffect(() => {
    document.title = [page.name, project, "tether"].filter(Boolean).join(" · ");
  }, [page, project]);

  if (!token || live.link === "refused") return <Locked hasToken={token !== null} />;
  return (
    <div class="frame">
      <button type="button" class="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the view
      </button>
      <Sidebar live={live} current={page} project={project} />
      <main key={page.name} tabIndex={-1} aria-labelledby="view-name">
        <header>
          <h1 id="view-name">{page.name}</h1>
          <p class="quiet">{page.about}</p>
        </header>
        {live.link === "lost" && (
          <Problem
            lead="Disconnected."
            text="`tether dashboard` has stopped, so this may be out of date. Run it again, and open the address that it prints."
          />
        )}
        <page.View live={live} choice={choice} filter={filter} />
      </main>
    </div>
  );
}

function Sidebar({ live, current, project }: { live: Live; current: Page; project?: string }): JSX.Element {
  const work = live.read("work");
  const badges: Record<string, [count: number | undefined, tone: string, word: string]> = {
    Work: [work.view?.counts.held, "warn", "held"],
    Jobs: [live.read("jobs").view?.failed, "bad", "failed"],
  };
  const [tone, words] = describeLink(live.link, work.error !== undefined);
  return (
    <header class="sidebar">
      <p class="brand">
        <img src="/icon.svg" alt="" width="18" height="18" />
        <strong>tether</strong>
        <span class="quiet clip">{project}</span>
      </p>
      <nav aria-label="Views">
        {PAGES.map((page, index) => {
          const [count, badgeTone, word] = badges[page.name] ?? [];
          return (
            <a
              key={page.name}
              href={linkTo(page.name.toLowerCase())}
              aria-current={page === current ? "page" : undefined}
              aria-keyshortcuts={String(index + 1)}
            >
              {page.name} {count ? <span class={`badge ${badgeTone}`}>{`${count} ${word}`}</span> : null}
            </a>
          );
        })}
      </nav>
      <p class={`state ${tone}`} role="status">
        {words}
      </p>
    </header>
  );
}

function describeLink(link: LinkState, isMasterAway: boolean): [tone: string, words: string] {
  if (link === "connecting") return ["plain", "Connecting"];
  if (link !== "live") return ["bad", "Disconnected"];
  return isMasterAway ? ["warn", "No master"] : ["good", "Live"];
}

function Locked({ hasToken }: { hasToken: boolean }): JSX.Element {
  return (
    <main class="locked">
      <h1>tether</h1>
      <Empty
        title={hasToken ? "This token is no longer valid" : "This page needs its token"}
        command="tether dashboard --open"
      >
        Each launch has a token of its own. Open the whole address that the command printed, or start another.
      </Empty>
    </main>
  );
}
