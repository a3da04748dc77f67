import { BROWSER_ERRORS, SERVER_OUTPUT, type Outcome } from './check.js';

/** An assertion's own words are alike for unrelated failures, so they name no cause. */
const EXCEPTION = /\b(?!Assertion|Timeout)\w*(Error|Exception)( \[\w+\])?: (?!expect[(.]).+/;
/** Shorter details are repeated, since they could be alike by chance. */
const MIN_SHARED_LENGTH = 60;

function exceptionOf({ diagnostics = {}, message, details }: Outcome): string | undefined {
  const texts = [diagnostics[SERVER_OUTPUT], diagnostics[BROWSER_ERRORS], message];
  if (details?.startsWith('Uncaught ')) texts.push(details);
  return texts.map((text) => EXCEPTION.exec(text ?? '')?.[0]).find(Boolean);
}

/** Failures that share one of these are taken to have one cause. */
function signsOf(failure: Outcome): string[] {
  const { details = '', diagnostics } = failure;
  return [
    // Ids, times and the judge's unique values differ from one check to the next.
    exceptionOf(failure)?.replace(/\b(\d+|\w{0,1}[\da-f-]{10,})\b/g, '#'),
    details.length >= MIN_SHARED_LENGTH && `${details}\n${diagnostics?.[SERVER_OUTPUT]}`,
    diagnostics && JSON.stringify(diagnostics),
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
  const exception = exceptionOf(first);
  const own = (key: 'message' | 'details'): string | undefined => {
    const text = failure[key];
    const isKnown = earlier.some((each) => each[key] === text) || (exception && text?.includes(exception));
    return isKnown ? undefined : text;
  };
  const message = [own('message'), `Same cause as ${first.id}.`].filter(Boolean).join(' ');
  return { ...failure, message, details: own('details'), diagnostics: undefined, attachments: [] };
}
