import { useEffect, useState } from 'preact/hooks';

/** Where the reader is. It lives in the address, so every view can be linked to and Back works. */
export type Route = Partial<
  Record<
    'view' | 'campaign' | 'experiment' | 'executor' | 'find' | 'show' | 'page' | 'case' | 'rollout' | 'tab' | 'beside',
    string
  >
>;

const current = (): Route => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function href(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value)).toString()}`;
}

/** For filters, which should not fill the history. */
export function replaceRoute(route: Route): void {
  location.replace(href(route));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = (): void => setRoute(current());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}
