import { messageOf } from '../../../system/abort.js';
import { clip, plain } from '../../../system/text.js';

const OBSTACLE = /intercepts pointer events|element is (not|outside)|did not find some options/;

/** Why a step failed. Playwright names what stood in an action's way only in its call log. */
export function whyStepFailed(error: unknown): string {
  const [head = '', log = ''] = plain(messageOf(error)).split(/\n+Call log:/);
  const obstacle = log.split('\n').findLast((line) => OBSTACLE.test(line));
  const isMissing = /^[\w.]+: Timeout/.test(head) && log.includes('waiting for') && !log.includes('resolved to');
  const cause = obstacle?.replace(/^[\s-]+/, '') ?? (isMissing ? 'No element matches.' : '');
  return clip(`${head.trim()}\n${cause}`.trim(), 20_000);
}
