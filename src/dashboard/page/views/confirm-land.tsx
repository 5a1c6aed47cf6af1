import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../core/errors.ts";
import { countOf } from "../../../core/quantities.ts";
import { listSome } from "../../../core/text.ts";
import { FLAWS } from "../../../intents/flaw-wording.ts";
import type { LandPreview, LandReport } from "../../lander.ts";
import type { WorkRow } from "../../views.ts";
import type { Live, TopicReading } from "../live.ts";
import { Hint, Problem, TextWithCommands } from "../parts/states.tsx";
import { Meta, Names } from "../parts/words.tsx";

const MOST_NAMED = 5;

/** A modal dialog with the dry run of a landing, which is made again whenever the work changes. */
export function ConfirmLand({
  live,
  name,
  rows,
  onConfirm,
  onClose,
}: {
  live: Live;
  /** An id or a branch; with none, all finished work. Work that is named lands despite its flaw. */
  name: string | undefined;
  rows: WorkRow[];
  onConfirm(preview: LandPreview): void;
  onClose(): void;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const concerned = rows.filter(({ id, branch, mayLand }) =>
    name === undefined ? mayLand : name === id || name === branch,
  );
  const flaw = name === undefined ? null : concerned.at(-1)?.flaw;
  const version = JSON.stringify(
    concerned.map((row) => [row.id, row.situation, row.mayLand, row.flaw, row.committed, row.changed_files]),
  );
  const [reading, setReading] = useState<TopicReading<LandPreview> & { version?: string }>({});
  const { view: preview, error }: TopicReading<LandPreview> = reading.version === version ? reading : {};
  useLayoutEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    let isWanted = true;
    live.previewLanding(name).then(
      (view) => isWanted && setReading({ view, version }),
      (error) => isWanted && setReading({ error: messageOf(error), version }),
    );
    return () => {
      isWanted = false;
    };
  }, [name, version]);
  const confirm = (): void => {
    dialog.current?.close();
    if (preview) onConfirm(preview);
  };
  return (
    <dialog ref={dialog} class="panel landing" aria-labelledby="land-question" onClose={onClose}>
      <h2 id="land-question">{preview ? `Land this on ${preview.base_branch}?` : "Land this work?"}</h2>
      <div aria-live="polite">
        {flaw && preview && <Problem lead="This work did not end well:" text={`${FLAWS[flaw]}.`} />}
        {error && <Problem lead="Cannot land:" text={error} />}
        {preview ? <Prospects of={preview} /> : !error && <p class="subject quiet">Trying the merges…</p>}
      </div>
      <div class="buttons">
        <button type="button" onClick={() => dialog.current?.close()}>
          Cancel
        </button>
        {preview && (
          <button type="button" class="primary" onClick={confirm}>
            Land
          </button>
        )}
      </div>
    </dialog>
  );
}

function Prospects({
  of: { base_branch, entries, left_out, gates, remarks },
}: {
  of: LandReport;
}): JSX.Element {
  return (
    <>
      <ul class="subject">
        {entries.map(({ branch, state, description, summary, files, committed, not_committed }) => (
          <li key={branch}>
            <span class="title">{branch}</span>{" "}
            {state === "ready" ? (
              <Meta
                of={[
                  countOf(files.length, "file"),
                  committed.length > 0 && `${committed.length} to commit first`,
                ]}
              />
            ) : (
              <span class="obstacle">
                <TextWithCommands text={description} />
              </span>
            )}
            {summary && <p class="quiet clamp">{summary}</p>}
            {not_committed.length > 0 && (
              <Hint
                text={`${listSome(not_committed, MOST_NAMED)} may hold secrets, and stays uncommitted.`}
              />
            )}
          </li>
        ))}
      </ul>
      {gates.length > 0 ? (
        <>
          <p>It moves {base_branch} only as far as the combined result passes:</p>
          <Names of={gates} />
        </>
      ) : (
        <Problem lead="Nothing would be tested." text="There are no gates. Add `verify` to tether.yaml." />
      )}
      {left_out.map(({ name, reason }) => (
        <Hint key={name} text={`${name} is left out: ${reason}`} />
      ))}
      {remarks && <Hint text={remarks} />}
      <Hint text="Landed worktrees and branches that tether made are removed, unless they are in use." />
    </>
  );
}
