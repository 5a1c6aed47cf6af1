import type { JSX } from "preact";
import type { ConceptRow } from "../../views.ts";
import { linkTo } from "../address.ts";
import type { PageProps } from "../pages.ts";
import { Table } from "../parts/blocks.tsx";
import { Search } from "../parts/search.tsx";
import { Empty, Loaded, More } from "../parts/states.tsx";
import { Who } from "../parts/who.tsx";
import { Names, State, toneOf } from "../parts/words.tsx";

export function ConceptsPage({ live, filter }: PageProps): JSX.Element {
  return (
    <>
      <Search view="concepts" text={filter} hint="Search names, files and symbols" />
      <Loaded from={live.read("concepts", filter)}>
        {(concepts) =>
          concepts.items.length === 0 ? (
            <Empty
              title={
                filter ? "No concept's name, files or symbols contain that" : "There are no files here yet"
              }
              command="tether concepts add NAME PATH..."
            >
              Concepts are read from the repository's files and symbols. You can also declare one that spans
              files.
            </Empty>
          ) : (
            <>
              <Table<ConceptRow>
                label="Concepts"
                rows={concepts.items}
                keyOf={({ name }) => name}
                columns={[
                  ["Concept", ({ name }) => <code class="title">{name}</code>, "wide"],
                  ["Kind", ({ kind }) => <span class="quiet">{kind}</span>],
                  [
                    "Where",
                    ({ files, matches }) => <Names of={matches.length > 0 ? matches : files} />,
                    "wide",
                  ],
                  ["Claimed by", (concept) => <Claimants {...concept} />, "wide"],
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

function Claimants({ claimants }: ConceptRow): JSX.Element {
  if (!claimants) return <span class="quiet">Not known while the master is away</span>;
  return (
    <>
      {claimants.items.map((intent) => (
        <div key={intent.id} class={`claimant ${toneOf(intent.state)}`}>
          <a class="clamp" href={linkTo("work", intent.id)}>
            {intent.summary}
          </a>
          <State is={intent.state} /> <Who is={intent} />
        </div>
      ))}
      <More of={claimants} text="Others claim it too." />
    </>
  );
}
