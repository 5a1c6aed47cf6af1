import type { JSX } from "preact";
import type { EntryView } from "../../../landing/queue/view.ts";
import type { PartialList } from "../../views.ts";
import { Expandable, Section } from "../parts/blocks.tsx";
import { More, TextWithCommands } from "../parts/states.tsx";
import { Elapsed, Meta, State } from "../parts/words.tsx";

export function Queue({
  of: queue,
  onLand,
}: {
  of: PartialList<EntryView>;
  onLand(branch: string): void;
}): JSX.Element | null {
  const { items } = queue;
  if (items.length === 0) return null;
  const count = (word: string, ...states: EntryView["state"][]): string | false => {
    const { length } = items.filter(({ state }) => states.includes(state));
    return length > 0 && `${length} ${word}`;
  };
  const counts = [
    count("being tested", "testing"),
    count("waiting", "waiting"),
    count("not landed", "failed", "conflict", "red_base", "blocked", "undone"),
  ];
  return (
    <Section title="Queue" aside={<Meta of={counts} />}>
      <ul class="panel intents queue">
        {items.map((entry) => (
          <QueueRow key={entry.id} entry={entry} onLand={() => onLand(entry.branch)} />
        ))}
      </ul>
      <More of={queue} text={`Only ${items.length} are shown. \`tether status\` lists them all.`} />
    </Section>
  );
}

function QueueRow({ entry, onLand }: { entry: EntryView; onLand(): void }): JSX.Element {
  const { branch, position, state, description, output, next, updated_at } = entry;
  const needsUser = state !== "landed" && (position === null || next !== null);
  return (
    <li tabIndex={-1} aria-label={`${branch} in the queue`} data-row>
      <div class="standing">
        <State is={state} />
        <Elapsed since={updated_at} />
      </div>
      <div>
        <p>
          {position !== null && <span class="quiet">{position}. </span>}
          <span class="title">{branch}</span> <TextWithCommands text={description} />
        </p>
        {output && (
          <Expandable name={entry.id} output={output}>
            Output
          </Expandable>
        )}
        {next && (
          <p class="reason">
            Next: <code>{next}</code>
          </p>
        )}
      </div>
      <div class="buttons">
        {needsUser && (
          <button type="button" aria-label={`Land ${branch} again`} aria-haspopup="dialog" onClick={onLand}>
            Land again
          </button>
        )}
      </div>
    </li>
  );
}
