import type { Note } from "./protocol.ts";

/** What each session's model has been told. OpenCode stores none of it, so all of it goes with every request. */
export class Notes {
  private readonly waiting = new Map<string, string[]>();
  private readonly placed = new Map<string, Note[]>();

  add(sessionID: string, text: string | undefined): void {
    if (text) this.waiting.set(sessionID, [...(this.waiting.get(sessionID) ?? []), text]);
  }

  /**
   * Returns all of a session's notes. New ones go after this message, and keep that place so that the
   * provider's cache stays valid.
   */
  placeAfter(sessionID: string, messageID: string): Note[] {
    const notes = this.placed.get(sessionID) ?? [];
    const fresh = new Set(this.waiting.get(sessionID));
    if (fresh.size > 0) notes.push({ after: messageID, text: [...fresh].join("\n") });
    this.waiting.delete(sessionID);
    this.placed.set(sessionID, notes);
    return notes;
  }
}
