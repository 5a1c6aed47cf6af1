// The address's fragment: at first the token, and from then on the view and what is chosen in it.
import { useLayoutEffect, useState } from "preact/hooks";

export interface PageAddress {
  token: string | null;
  view: string;
  /** What is chosen in the view: an id, or nothing. */
  choice: string;
  /** What narrows the view: a search, a time range, or nothing. */
  filter: string;
}

export function useAddress(): PageAddress {
  const [address, setAddress] = useState(readAddress);
  useLayoutEffect(() => {
    const follow = (): void => setAddress(readAddress());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return address;
}

export function linkTo(view: string, choice = "", filter = ""): string {
  const query = String(new URLSearchParams({ ...(filter && { filter }), ...(choice && { at: choice }) }));
  return `#${view}${query && `?${query}`}`;
}

/** Reads the fragment. A token in it moves to the tab's storage, which outlasts a reload and no other port can read. */
function readAddress(): PageAddress {
  const given = /^#token=([\w-]+)/.exec(location.hash)?.[1];
  if (given) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", "/");
  }
  const [view = "", query] = location.hash.slice(1).split("?");
  const { at: choice = "", filter = "" } = Object.fromEntries(new URLSearchParams(query));
  return { token: sessionStorage.getItem("token"), view, choice, filter };
}
