/** A requester with no more calls at work than this is light, as a class behind one IP address is. */
export const LIGHT_CALLS = 50;

/** Room that is kept for light requesters without a key. One that was heavy stays so until it has no call at work. */
export function createReserve() {
  const light = new Map<string, number>();
  const heavy = new Map<string, number>();
  let lightCalls = 0;

  function count(id: string, change: number) {
    const group = heavy.has(id) ? heavy : light;
    const held = (group.get(id) ?? 0) + change;
    if (group === light) lightCalls += change;
    if (held === 0) group.delete(id);
    else if (group === light && held > LIGHT_CALLS) {
      light.delete(id);
      lightCalls -= held;
      heavy.set(id, held);
    } else group.set(id, held);
  }

  return {
    hasRoom(id: string, room: number): boolean {
      const held = light.get(id) ?? 0;
      if (heavy.has(id) || held >= LIGHT_CALLS) return false;
      // Even a full reserve gives each its share, or the first few would keep it for themselves.
      return lightCalls < room || held + 1 <= room / (light.size + Number(held === 0));
    },
    begin: (id: string) => count(id, 1),
    end: (id: string) => count(id, -1),
  };
}
