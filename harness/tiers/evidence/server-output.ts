import type { Period } from '../../model/check.js';
import { hasHiddenVisits, type Spec } from '../../spec/spec.js';

const MAX_KEPT_LENGTH = 4 * 1024 * 1024;
/** What a server prints about a request may come a little after its answer, and we read it later still. */
const LATE_MS = 100;
/** A check that leaves this much time before the next one shares no output with it. */
export const PAUSE_MS = LATE_MS + 10;

/** What the app's server printed, and during which checks. */
export class ServerOutput {
  readonly #chunks: { at: number; text: string }[] = [];
  readonly #visible: Period[] = [];
  readonly #hidden: Period[] = [];
  #length = 0;

  add(text: string): void {
    this.#chunks.push({ at: Date.now(), text });
    for (this.#length += text.length; this.#length > MAX_KEPT_LENGTH;)
      this.#length -= this.#chunks.shift()!.text.length;
  }

  /** Output outside every period that was noted is withheld too: it may be a hidden check's. */
  note(period: Period, isHidden: boolean): void {
    (isHidden ? this.#hidden : this.#visible).push(period);
  }

  /** When the last check that was noted ended. */
  get notedUntil(): number {
    return Math.max(0, ...[...this.#visible, ...this.#hidden].map(({ to }) => to));
  }

  during(period: Period): string {
    return this.#text((at) => holdsTime(period, at));
  }

  /** Without what could give a hidden check away. */
  forAgent(spec: Spec, period: Period = { from: 0, to: Infinity }): string {
    if (!hasHiddenVisits(spec)) return this.during(period);
    const isIn = (periods: Period[], at: number): boolean => periods.some((each) => holdsTime(each, at));
    const text = this.#text((at) => holdsTime(period, at) && isIn(this.#visible, at) && !isIn(this.#hidden, at));
    const paths = hiddenPaths(spec);
    return text.replace(/^.+\n?/gm, (line) => (paths.some((each) => line.includes(each)) ? '' : line));
  }

  #text(isWanted: (at: number) => boolean): string {
    return this.#chunks.flatMap(({ at, text }) => (isWanted(at) ? [text] : [])).join('');
  }
}

function holdsTime({ from, to }: Period, at: number): boolean {
  return at >= from && at <= to + LATE_MS;
}

/** For a line about a hidden check that comes later still. */
function hiddenPaths({ smoke, contract }: Spec): string[] {
  const assertions = (contract?.assertions ?? []).map(({ route, hidden }) => ({ path: route, hidden }));
  const visits = [...(smoke?.requests ?? []), ...(smoke?.routes ?? []), ...assertions];
  const isPublic = (part: string): boolean =>
    part.length < 2 || visits.some(({ path, hidden }) => !hidden && path.includes(part));
  return visits
    .flatMap(({ path, hidden }) => (hidden ? path.split(/\{[\w.-]+\}|\?/) : []))
    .filter((part) => !isPublic(part));
}
