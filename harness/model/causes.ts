import { oneLine } from '../system/text.js';
import { BROWSER_ERRORS, FAILED_REQUESTS, SERVER_OUTPUT, type Outcome } from './check.js';

/** An assertion's own words are alike for unrelated failures, so they name no cause. */
const EXCEPTION = /\b(?!Assertion|Timeout)\w*(Error|Exception)( \[\w+\])?: (?!expect[(.]).+/g;
/** Shorter details are repeated, since they could be alike by chance. */
const MIN_SHARED_LENGTH = 60;

/** All of them, since the first may be one that the server logs for every request. */
function exceptionsOf({ diagnostics = {}, message, details }: Outcome): string[] {
  const texts = [diagnostics[SERVER_OUTPUT], diagnostics[BROWSER_ERRORS], message];
  if (details?.startsWith('Uncaught ')) texts.push(details);
  return texts.map((text) => text?.match(EXCEPTION)).find(Boolean) ?? [];
}

/** The few lines of a failure that come nearest to its cause. */
export function causeOf(failure: Outcome): string {
  const { details = '', message = '' } = failure;
  const lines = details.split('\n').filter((line) => line.trim());
  const telling = lines.filter(
    (line) => /error|fail|expected|received| saw: /i.test(line) && !/^\s*(npm |at )/.test(line),
  );
  const exceptions = exceptionsOf(failure).filter((text) => !message.includes(text));
  const chosen = [exceptions.slice(0, 1), telling.slice(0, 4), lines.slice(-2)].find((some) => some.length > 0);
  return (chosen ?? []).map((line) => oneLine(line, 240)).join('\n');
}

/** Failures that share one of these are taken to have one cause. */
function signsOf(failure: Outcome): string[] {
  const { details = '', diagnostics } = failure;
  // Ids, times and the judge's unique values differ from one check to the next. A status does not.
  const exceptions = exceptionsOf(failure).map((text) =>
    text.replace(/\b(?![1-5]\d\d\b)(\d+|\w?[\da-f-]{10,})\b/g, '#'),
  );
  // That two checks ended on the same page says nothing of why they failed.
  const wentWrong = [BROWSER_ERRORS, FAILED_REQUESTS].some((title) => diagnostics?.[title]);
  return [
    exceptions.length > 0 && [...new Set(exceptions)].toSorted().join('\n'),
    details.length >= MIN_SHARED_LENGTH && `${details}\n${diagnostics?.[SERVER_OUTPUT]}`,
    wentWrong && JSON.stringify(diagnostics),
  ].filter((sign) => typeof sign === 'string');
}

/** Puts failures with one cause side by side. The first has the evidence, and the rest say only what is their own. */
export function groupByCause(failures: Outcome[]): Outcome[] {
  const groups = new Set<Outcome[]>();
  const bySign = new Map<string, Outcome[]>();
  for (const failure of failures) {
    const signs = signsOf(failure);
    const group = signs.map((sign) => bySign.get(sign)).find(Boolean) ?? [];
    groups.add(group);
    group.push(failure);
    for (const sign of signs) if (!bySign.has(sign)) bySign.set(sign, group);
  }
  return [...groups].flatMap((group) =>
    group.map((failure, index) => (index ? ownPart(failure, group.slice(0, index)) : failure)),
  );
}

function ownPart(failure: Outcome, earlier: Outcome[]): Outcome {
  const first = earlier[0]!;
  const known = exceptionsOf(first);
  const own = (key: 'message' | 'details'): string | undefined => {
    const text = failure[key];
    const repeats = text?.match(EXCEPTION)?.every((exception) => known.includes(exception));
    const isKnown = repeats || earlier.some((each) => each[key] === text);
    return isKnown ? undefined : text;
  };
  const message = [own('message'), `Same cause as ${first.id}.`].filter(Boolean).join(' ');
  return { ...failure, message, details: own('details'), diagnostics: undefined, attachments: [] };
}
