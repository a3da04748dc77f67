import { allowedMatcher } from '../../spec/changes.js';
import type { Defect } from '../../model/check.js';
import type { Spec } from '../../spec/spec.js';
import { NO_BASE_COMMIT, undoAdvice, type StaticCheck } from './static-check.js';

export function allowedPathsChecks(spec: Spec): StaticCheck[] {
  if (spec.allowedPaths.length === 0) return [];
  const isAllowed = allowedMatcher(spec);
  return [
    {
      id: 'allowed-paths',
      description: `Nothing is added, changed or deleted outside ${spec.allowedPaths.join(', ')}.`,
      readsChange: true,
      inspect(_tree, changes): Defect | undefined {
        if (!changes) return NO_BASE_COMMIT;
        const outside = changes.files.filter(({ file }) => !isAllowed(file));
        if (outside.length === 0) return undefined;
        const message = `The change reaches outside ${spec.allowedPaths.join(', ')}.`;
        return { message, details: undoAdvice(outside, changes) };
      },
    },
  ];
}
