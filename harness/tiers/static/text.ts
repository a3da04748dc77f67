import { checkId, hiddenFields, type Defect } from '../../model/check.js';
import type { Spec } from '../../spec/spec.js';
import { lineAt, type StaticCheck } from './static-check.js';

type Search = (text: string, needle: string, file: string) => Defect | undefined;

export function textChecks(spec: Spec): StaticCheck[] {
  return spec.static.textAssertions.flatMap(({ file, contains, notContains, source, ...rest }) => {
    const check = (kind: string, verb: string, needle: string, search: Search): StaticCheck => ({
      id: checkId(kind, file, needle),
      description: `${file} ${verb} ${JSON.stringify(needle)}.`,
      source,
      subject: file,
      ...hiddenFields(rest),
      inspect(tree): Defect | undefined {
        const text = tree.text(file);
        return typeof text === 'string' ? search(text, needle.replaceAll('\r\n', '\n'), file) : text;
      },
    });
    return [
      ...contains.map((needle) => check('text', 'contains', needle, lacks)),
      ...notContains.map((needle) => check('no-text', 'does not contain', needle, has)),
    ];
  });
}

function lacks(text: string, needle: string, file: string): Defect | undefined {
  if (text.includes(needle)) return undefined;
  const otherCase = text.toLowerCase().indexOf(needle.toLowerCase());
  return {
    message: `${file} does not contain ${JSON.stringify(needle)}.`,
    details: otherCase < 0 ? undefined : `Line ${lineAt(text, otherCase)} has it in another letter case.`,
  };
}

function has(text: string, needle: string, file: string): Defect | undefined {
  const offset = text.indexOf(needle);
  if (offset < 0) return undefined;
  return { message: `${file} contains ${JSON.stringify(needle)} on line ${lineAt(text, offset)}, and must not.` };
}
