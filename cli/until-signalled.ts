/** A signal can come twice, from the terminal and from npm, so the handlers stay while the work in hand ends. */
export const untilSignalled = () =>
  new Promise<void>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
