/** `Map.groupBy`, which Node 20 lacks. Groups keep the order in which they first appear. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The groups alone, by a key of several parts. */
export function groupsOf<T>(items: Iterable<T>, partsOf: (item: T) => unknown[]): [T, ...T[]][] {
  return [...groupBy(items, (item) => JSON.stringify(partsOf(item))).values()];
}

export function distinct<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** One key for a task, whatever its names hold. */
export function taskKey({ benchmark, task }: { benchmark: string; task: string }): string {
  return `${benchmark.length}:${benchmark}${task}`;
}
