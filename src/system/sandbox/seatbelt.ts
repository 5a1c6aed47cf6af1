// Profiles for macOS's sandbox-exec, in which the last rule that matches decides.
import { MKTEMP_SUFFIX } from "./mac-temporary.ts";
import type { Access, AccessRule } from "./rules.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow file-read* sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read system-socket)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow file-write* file-ioctl
  (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(allow mach-lookup (global-name
  "com.apple.system.opendirectoryd.libinfo" "com.apple.system.opendirectoryd.membership"
  "com.apple.system.notification_center" "com.apple.system.logger" "com.apple.logd" "com.apple.FSEvents"
  "com.apple.bsd.dirhelper" "com.apple.cfprefsd.daemon" "com.apple.cfprefsd.agent"))`;

/**
 * The shared places that programs write in whatever TMPDIR says, by their real paths: /tmp; the here-documents of
 * Apple's bash; what mktemp makes; the cache of xcrun, which /usr/bin/git, make and cc go through; and clang's modules.
 * Sessions' own folders are in /tmp too, and are hidden but for their names.
 */
const SHARED_TEMPORARY = `(allow file-write*
  (subpath "/private/tmp")
  (regex #"^/private/var/tmp/sh-thd[^/]*$")
  (regex #"^/private/var/folders/[^/]+/[^/]+/T/[^/]+${MKTEMP_SUFFIX}(/.*)?$")
  (regex #"^/private/var/folders/[^/]+/[^/]+/T/xcrun_db[^/]*$")
  (regex #"^/private/var/folders/[^/]+/[^/]+/C/clang(/.*)?$"))
(deny file-read* file-write* (regex #"^/private/tmp/tether-sandbox-"))
(allow file-read-metadata (regex #"^/private/tmp/tether-sandbox-[^/]*$"))`;

const NETWORK = `(allow network*)
(allow mach-lookup (global-name
  "com.apple.SecurityServer" "com.apple.trustd.agent" "com.apple.ocspd" "com.apple.networkd"
  "com.apple.SystemConfiguration.DNSConfiguration" "com.apple.SystemConfiguration.configd"))`;

/** Loopback stays open with the network off, as tests start servers of their own. */
const LOOPBACK = `(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`;

/**
 * The statements for each access. Hiding leaves a file's size and time readable, so that git takes it for
 * unchanged.
 */
const STATEMENTS: Record<Access, (path: string) => string[]> = {
  write: (path) => [
    `(allow file-read* file-write* (subpath ${path}))`,
    `(allow network-bind (local unix-socket (subpath ${path})))`,
    `(allow network-outbound (remote unix-socket (subpath ${path})))`,
    `(deny file-write-unlink (literal ${path}))`,
  ],
  read: (path) => [`(allow file-read* (subpath ${path}))`, `(deny file-write* (subpath ${path}))`],
  hidden: (path) => [
    `(deny file-read* file-write* (subpath ${path}))`,
    `(allow file-read-metadata (literal ${path}))`,
    `(deny network-outbound (remote unix-socket (subpath ${path})))`,
  ],
};

/** The words that take away the network, and nothing else. */
export const SEATBELT_OFFLINE = [
  SANDBOX_EXEC,
  "-p",
  [
    "(version 1)",
    "(allow default)",
    "(deny network*)",
    "(allow network* (local unix-socket) (remote unix-socket))",
    '(deny network-outbound (literal "/private/var/run/mDNSResponder"))',
    LOOPBACK,
  ].join("\n"),
  "--",
];

interface SeatbeltOptions {
  network: boolean;
  /** What stays read-only, though it may lie in a shared temporary folder. The rules override this. */
  othersPaths: string[];
}

/** The words that run a command under these rules. Paths go as parameters, so that none is read as code. */
export function seatbelt(rules: AccessRule[], { network, othersPaths }: SeatbeltOptions): string[] {
  const profile = [
    BASE,
    network ? NETWORK : LOOPBACK,
    SHARED_TEMPORARY,
    ...othersPaths.map((_, index) => `(deny file-write* (subpath (param "OTHER_${index}")))`),
    ...rules.flatMap(({ access }, index) => STATEMENTS[access](`(param "PATH_${index}")`)),
  ];
  const parameters = [
    ...othersPaths.map((path, index) => `-DOTHER_${index}=${path}`),
    ...rules.map(({ path }, index) => `-DPATH_${index}=${path}`),
  ];
  return [SANDBOX_EXEC, "-p", profile.join("\n"), ...parameters, "--"];
}
