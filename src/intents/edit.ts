/** What a file-editing tool call will write, worked out before it runs. */
export interface FileEdit {
  /** Absolute, through symlinks and `..`. */
  file: string;
  /**
   * The file's bytes after the call, given its bytes now (undefined if absent). "unknown" if that cannot be
   * told; null if the call deletes the file. Pure; called again if the file changes during a hold.
   */
  apply(before: Buffer | undefined): Buffer | null | "unknown";
}
