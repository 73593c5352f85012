import { hash } from "node:crypto";

export type Random = ReturnType<typeof randomOf>;

/** Each name has a stream of its own, so that timing cannot change who draws which number. */
export function randomOf(seed: number, name: string) {
  let drawn = 0;
  const fraction = () => hash("sha256", `${seed} ${name} ${drawn++}`, "buffer").readUInt32BE() / 2 ** 32;
  const between = (least: number, most: number) => least + Math.floor(fraction() * (most - least + 1));
  return {
    between,
    chance: (share: number) => fraction() < share,
    pick: <T>(choices: readonly T[]) => choices[between(0, choices.length - 1)] as T,
    shuffled: <T>(items: readonly T[]) =>
      items
        .map((item) => ({ item, place: fraction() }))
        .toSorted((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
