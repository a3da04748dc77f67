import type { HttpRequest } from '../../spec/schemas/requests.js';
import type { Spec } from '../../spec/spec.js';
import { findingsOf, type ReviewFinding } from './finding.js';

const { warning } = findingsOf('oracle');
const REFUSALS = [401, 403, 404];

/** An endpoint that is missing, or that refuses everyone, also gives the refusal that such a request expects. */
export function loneRefusals({ smoke }: Pick<Spec, 'smoke'>): ReviewFinding[] {
  const { requests = [], routes = [] } = smoke ?? {};
  const pages = routes.filter(({ status = 200, redirectsTo }) => status < 300 && !redirectsTo);
  const successes = [...requests.filter(succeeds), ...pages.map(({ path }) => ({ method: 'GET', path }))];
  return requests
    .filter(({ expect }) => REFUSALS.includes(expect.status ?? 0))
    .filter(
      (refused) => !successes.some(({ method, path }) => method === refused.method && isAlike(path, refused.path)),
    )
    .map(({ name, method, path, expect, source }) => {
      const message = `The request "${name}" expects ${expect.status}, and no ${method} of ${path} is expected to succeed.`;
      const remedy = 'Add one that does, so that an endpoint which is missing or refuses everyone cannot pass.';
      return warning('lone-refusal', message, remedy, source);
    });
}

function succeeds({ expect }: HttpRequest): boolean {
  const isSentToLogin = /(log|sign)[-_]?in/i.test(expect.headers?.location ?? '');
  return (expect.status ?? 200) < 400 && !isSentToLogin;
}

/** Whether two paths differ only in their query and in ids. */
function isAlike(one: string, other: string): boolean {
  const segmentsOf = (path: string): string[] => path.split('?')[0]!.split('/').filter(Boolean);
  const isId = (segment: string): boolean => /^\{.+\}$|^\d+$|^[\da-f-]{16,}$/i.test(segment);
  const [left, right] = [segmentsOf(one), segmentsOf(other)];
  return left.length === right.length && left.every((each, at) => each === right[at] || isId(each) || isId(right[at]!));
}
