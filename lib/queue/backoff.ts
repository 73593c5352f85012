/** Doubles from a second, up to `maxSeconds`. The jitter spreads the rows of one outage. */
export const backoffUpTo = (maxSeconds: number) => (tries: number) =>
  Math.min(maxSeconds, 2 ** (tries - 1)) * (0.8 + Math.random() / 5);
