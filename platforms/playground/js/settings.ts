// Small choices that outlast a reload. A tab has its own, and a new tab starts with the last of any.

type Name = 'project' | 'volume';

const keyOf = (name: Name): string => `santoor-playground-${name}`;

export function recall(name: Name): string | null {
  try {
    return sessionStorage.getItem(keyOf(name)) ?? localStorage.getItem(keyOf(name));
  } catch {
    return null;
  }
}

export function remember(name: Name, value: string): void {
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(keyOf(name), value);
  } catch {
    // The next start then has the usual value.
  }
}
