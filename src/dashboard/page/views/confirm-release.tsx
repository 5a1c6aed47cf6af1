import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { IntentView } from "../../../intents/intent-view.ts";
import { Who } from "../parts/who.tsx";

const CONSEQUENCES: Partial<Record<IntentView["state"], string>> = {
  held: "Its wait is cancelled, and it gives up any claims that it has.",
  active: "It gives up its claims, and whoever waits for it continues. Its agent is not stopped.",
  unmerged:
    "Its finished work no longer counts, and nobody is told of it. Its branch and files are untouched.",
};

/** A modal dialog. The browser starts the focus on Cancel, keeps it inside, and closes the dialog on Escape. */
export function ConfirmRelease({
  intent,
  onConfirm,
  onClose,
}: {
  intent: IntentView;
  onConfirm(): void;
  onClose(): void;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const confirm = (): void => {
    dialog.current?.close();
    onConfirm();
  };
  return (
    <dialog
      ref={dialog}
      class="panel"
      aria-labelledby="release-question"
      aria-describedby="release-consequence"
      onClose={onClose}
    >
      <h2 id="release-question">Release this intent?</h2>
      <p class="subject">
        <span class="title clamp">{intent.summary}</span>
        <Who is={intent} />
      </p>
      <p id="release-consequence">{CONSEQUENCES[intent.state]}</p>
      <div class="buttons">
        <button type="button" onClick={() => dialog.current?.close()}>
          Cancel
        </button>
        <button type="button" class="danger" onClick={confirm}>
          Release
        </button>
      </div>
    </dialog>
  );
}
