import { expect, test } from 'vitest';
import { checksDigestOf } from '../../harness/job/plan.js';
import { loadSpec } from '../../harness/spec/load.js';
import { Project } from '../support/project.js';

function digestOf(yaml: string, change = (spec) => spec) {
  const { spec, problems } = loadSpec(new Project({ 'specs/x.yaml': yaml }).path('specs/x.yaml'));
  expect(problems).toEqual([]);
  return checksDigestOf({ spec: change(spec) } as never);
}

const REVIEW = 'review:\n  - { name: a, mustContain: x }\n';
const SPEC = `env: { A: a, B: b }\n${REVIEW}`;

test("the checks' digest follows the checks, and not the project's place, the order of keys or a prompt", () => {
  const digest = digestOf(SPEC);

  expect(digestOf(`${REVIEW}env: { B: b, A: a }\n`)).toBe(digest);
  expect(digestOf(SPEC, (spec) => ({ ...spec, prompts: { ...spec.prompts, repair: 'Try again.' } }))).toBe(digest);
  expect(digestOf(SPEC.replace('mustContain: x', 'mustContain: y'))).not.toBe(digest);
  expect(digestOf(SPEC.replace('B: b', 'B: c'))).not.toBe(digest);
});
