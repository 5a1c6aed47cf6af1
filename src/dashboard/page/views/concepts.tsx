import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { IntentView } from "../../../intents/intent-view.ts";
import type { Concept } from "../../../registry/registry.ts";
import { linkTo } from "../address.ts";
import type { PageProps } from "../pages.ts";
import { Table } from "../parts/blocks.tsx";
import { Empty, Loaded, More } from "../parts/states.tsx";
import { Names, toneOf } from "../parts/words.tsx";

const TYPING_MS = 200;

export function ConceptsPage({ live, choice }: PageProps): JSX.Element {
  const intents = live.read("work").view?.items ?? [];
  return (
    <>
      <Search text={choice} />
      <Loaded from={live.read("concepts", choice)}>
        {(concepts) =>
          concepts.items.length === 0 ? (
            <Empty
              title={choice ? "No concept's name or files contain that" : "There are no files here yet"}
              command="tether concepts add NAME PATH..."
            >
              Concepts are read from the repository's files and symbols. You can also declare one that spans
              files.
            </Empty>
          ) : (
            <>
              <Table<Concept>
                label="Concepts"
                rows={concepts.items}
                keyOf={({ name }) => name}
                columns={[
                  ["Concept", ({ name }) => <code class="title">{name}</code>, "wide"],
                  ["Kind", ({ kind }) => <span class="quiet">{kind}</span>],
                  ["Files", ({ files }) => <Names of={files} />, "wide"],
                  ["Claimed by", (concept) => <Claimants of={concept} among={intents} />, "wide"],
                ]}
              />
              <More
                of={concepts}
                text={`These are the first ${concepts.items.length}. Search to see others.`}
              />
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Search({ text }: { text: string }): JSX.Element {
  const timer = useRef<number | undefined>(undefined);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    if (field.current && field.current !== document.activeElement) field.current.value = text;
  }, [text]);
  const searchSoon = (): void => {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(
      () => location.replace(linkTo("concepts", field.current?.value.trim())),
      TYPING_MS,
    );
  };
  return (
    <input
      ref={field}
      type="search"
      maxLength={200}
      aria-label="Search concepts"
      aria-keyshortcuts="/"
      placeholder="Search names and files  ( / )"
      onInput={searchSoon}
    />
  );
}

/** The intents that claim one of a concept's symbols, a member of one, or one of its files with no symbol. */
function Claimants({ of: { files, symbols }, among }: { of: Concept; among: IntentView[] }): JSX.Element {
  const covers = (claim: string): boolean =>
    files.includes(claim) || symbols.some((symbol) => claim === symbol || claim.startsWith(`${symbol}.`));
  return (
    <>
      {among
        .filter(({ claims }) => claims.some(covers))
        .map(({ id, state, summary }) => (
          <div key={id} class={`claimant ${toneOf(state)}`} title={`${state}: ${summary}`}>
            <span class="clamp">{summary}</span>
          </div>
        ))}
    </>
  );
}
