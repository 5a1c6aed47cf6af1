// Keeps a click from reaching a button that the user did not aim at.
import { useLayoutEffect } from "preact/hooks";

/** Longer than the slowest double click that a system allows. */
const REST_MS = 1000;
const BUTTONS = ".buttons button";

/**
 * Rows move and dialogs open under a pointer that is standing still, so the next click would be for another agent. A
 * button that has come under the pointer, or has just acted, therefore rests for a moment, and looks so.
 */
export function useAimedClicks(): void {
  useLayoutEffect(() => {
    let point: [x: number, y: number] | undefined;
    let aimedAt: Element | undefined;
    const buttonAtPoint = (): Element | undefined =>
      (point && document.elementFromPoint(...point)?.closest(BUTTONS)) ?? undefined;

    const aim = ({ clientX, clientY }: PointerEvent): void => {
      point = [clientX, clientY];
      aimedAt = buttonAtPoint();
    };
    const changes = new MutationObserver(() => {
      const button = buttonAtPoint();
      if (button && button !== aimedAt) rest(button);
      aimedAt = button;
    });
    const click = (event: MouseEvent): void => {
      const button = event.target instanceof Element && event.target.closest(BUTTONS);
      // The keyboard's clicks count none, and go to the focus, which moves with its button.
      if (!button || event.detail === 0) return;
      if (event.detail > 1 || button.ariaDisabled) event.stopPropagation();
      else if (!button.ariaHasPopup) rest(button);
    };

    const stop = new AbortController();
    const options = { capture: true, signal: stop.signal };
    addEventListener("pointermove", aim, options);
    addEventListener("pointerdown", aim, options);
    addEventListener("click", click, options);
    changes.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
    return () => {
      stop.abort();
      changes.disconnect();
    };
  }, []);
}

const wakings = new WeakMap<Element, number>();

function rest(button: Element): void {
  button.ariaDisabled = "true";
  clearTimeout(wakings.get(button));
  wakings.set(
    button,
    window.setTimeout(() => button.removeAttribute("aria-disabled"), REST_MS),
  );
}
