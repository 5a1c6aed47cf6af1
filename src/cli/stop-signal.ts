/** A signal that aborts on Ctrl-C, `kill` or a hang-up, so that a session or a server can stop in good order. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  return stop.signal;
}
