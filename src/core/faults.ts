// What to tell the user when the machine fails under tether, wherever that happens to surface.
import { codeOf, ExitCode, messageOf, TetherError } from "./errors.ts";

interface Fault {
  codes: RegExp;
  what: string;
  advice: string;
}

/** The codes of a file system that cannot lock a file, or map one into several processes. NO_WAL is tether's own. */
export const UNFIT_FILE_SYSTEM = /^(NO_WAL|SQLITE_IOERR_(LOCK|RDLOCK|CHECKRESERVEDLOCK|SHMLOCK|SHMMAP))$/;

const FAULTS: Fault[] = [
  {
    // SQLite reports a full disk as an I/O error if it is growing its shared memory.
    codes: /^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_SHMSIZE)$/,
    what: "a disk is full",
    advice:
      "Free some space, and try again: tether writes in .git/tether, and in $XDG_RUNTIME_DIR or else /tmp. " +
      "What it had recorded is safe.",
  },
  {
    codes: /^(EROFS|SQLITE_READONLY.*|SQLITE_CANTOPEN.*)$/,
    what: "tether cannot write its files",
    advice: "Make .git/tether and all in it writable for this user, run `tether master stop`, and try again.",
  },
  {
    codes: /^SQLITE_(CORRUPT|NOTADB)/,
    what: "the database is damaged",
    advice:
      "It was left as it is. Move it aside (.git/tether/tether.db, with any -wal and -shm file), and tether " +
      "starts a new one; or put a backup in its place.",
  },
  {
    codes: UNFIT_FILE_SYSTEM,
    what: "the database's file system lacks the locks or the shared memory that SQLite's WAL mode needs",
    advice:
      "Network disks, and folders shared with a virtual machine, often lack them. Move the clone to a local disk, and try again.",
  },
  {
    codes: /^SQLITE_IOERR/,
    what: "the database's disk failed",
    advice: "Check that disk and its free space, and try again.",
  },
];

/** The message for a fault of the machine. Undefined for any other error. */
export function explainFault(error: unknown): TetherError | undefined {
  const code = codeOf(error) ?? "";
  if (code === "ENOENT" && messageOf(error).includes("uv_cwd"))
    return new TetherError("the current folder has been removed. Change to one that exists, and try again.");
  const fault = FAULTS.find(({ codes }) => codes.test(code));
  return (
    fault &&
    new TetherError(`${fault.what} (${messageOf(error)}). ${fault.advice}`, ExitCode.masterUnreachable)
  );
}
