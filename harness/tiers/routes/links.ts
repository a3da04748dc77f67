// Which links a crawl follows.

const ENDS_SESSION_OR_DATA =
  /(log|sign)[\s_-]?(out|off)|\b(del|delete|destroy|remove|purge|erase|wipe|clear|cancel|unsubscribe|revoke|deactivate|reset-db)\b/i;
const FILE = /\.(?!(html?|php|aspx?|jsp)$)[a-z][a-z\d]{1,4}$/i;
/** A number, a date, a hash, or a title with several words. */
const VARIABLE_SEGMENT = /^\d|\d{3}|^(?=.*\d)[\w-]{8,}$|^[^-]+(-[^-]+){3,}$/;

export interface Link {
  href: string;
  text: string;
}

/** The path to visit, or nothing for a link that leaves the app, gives a file, or could log out or delete. */
export function pathToFollow({ href, text }: Link, origin: string): string | undefined {
  const url = URL.canParse(href) ? new URL(href) : undefined;
  if (url?.origin !== origin || FILE.test(url.pathname)) return undefined;
  // Only a fragment that looks like a path is a route.
  const path = `${url.pathname}${url.search}${/^#!?\//.test(url.hash) ? url.hash : ''}`;
  const words = `${path} ${text}`.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ');
  // A path that starts with two slashes would be read as another host.
  return ENDS_SESSION_OR_DATA.test(words) || /[{}]|^\/\//.test(path) ? undefined : path;
}

/** The same for `/orders/12?page=2` and `/orders/97?page=3`. */
export function patternOf(path: string): string {
  const segments = path
    .replace(/=[^&#]*/g, '')
    .replace(/(?<=.)\/(?=$|\?)/, '')
    .split('/');
  return segments.map((segment) => (VARIABLE_SEGMENT.test(segment) ? '*' : segment)).join('/');
}
