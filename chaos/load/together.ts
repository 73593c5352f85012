export const together = <T>(count: number, act: () => Promise<T>) =>
  Promise.all(Array.from({ length: count }, act));
