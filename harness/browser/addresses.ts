import { isLoopback } from '../system/loopback.js';

export function urlOfPath(appUrl: string, path: string): string {
  return `${appUrl.replace(/\/$/, '')}/${path.replace(/^\//, '')}`;
}

/** Whether an address is served on this machine, on one of these ports. An app may use any of the machine's names. */
export function isServedOn(address: string, ports: string[]): boolean {
  if (!URL.canParse(address)) return false;
  const { hostname, port, protocol } = new URL(address.replace(/^blob:/, ''));
  return /^https?:$/.test(protocol) && isLoopback(hostname) && ports.includes(port);
}

export function isOnApp(address: string, appUrl: string): boolean {
  return isServedOn(address, [new URL(appUrl).port]);
}

/** The path, query and fragment of an address on the app, and any other address whole. */
export function shortAddress(address: string, appUrl: string): string {
  return isOnApp(address, appUrl) ? address.slice(new URL(address).origin.length) : address;
}
