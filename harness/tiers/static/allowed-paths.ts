import { allowedMatcher } from '../../spec/changes.js';
import type { Defect } from '../../model/check.js';
import type { Spec } from '../../spec/spec.js';
import { firstLines } from '../../system/text.js';
import type { StaticCheck } from './static-check.js';

export function allowedPathsChecks(spec: Spec): StaticCheck[] {
  if (spec.allowedPaths.length === 0) return [];
  const isAllowed = allowedMatcher(spec);
  return [
    {
      id: 'allowed-paths',
      description: `Nothing is added, changed or deleted outside ${spec.allowedPaths.join(', ')}.`,
      inspect(_tree, changes): Defect | undefined {
        if (!changes) return { message: 'There is no earlier state to compare with.' };
        const outside = changes.files
          .filter(({ file }) => !isAllowed(file))
          .map(({ file, kind }) => `${kind}: ${file}`);
        if (outside.length === 0) return undefined;
        return {
          message: `The change reaches outside ${spec.allowedPaths.join(', ')}.`,
          details: `${firstLines(outside, 20)}\nRemove what was added, and restore the rest with \`git checkout ${changes.baseCommit.slice(0, 12)} -- FILE\`.`,
        };
      },
    },
  ];
}
