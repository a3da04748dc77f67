import { appFiles, RULES, validatorFiles, VALIDATORS } from '../app.js';
import type { Figure, Row } from '../figure.js';
import { GIT } from '../project.js';

export const branchRow: Row = {
  name: 'branch',
  async measure(project): Promise<Figure[]> {
    project.write({ ...appFiles(), ...validatorFiles() });
    const spec = project.spec('branch', { ...RULES, seed: undefined, validators: VALIDATORS });
    await project.shell(`git init -b main; git add .; ${GIT} commit -m Start`);
    const reference = await project.validate(spec, '.');

    project.replace('src/Page5.tsx', 'of the benchmark', 'of this benchmark');
    await project.shell(`git switch -c change; ${GIT} commit -am 'Reword a heading'`);
    const value = await project.harness(['validate', spec, '--base', 'main'], {
      XDG_CACHE_HOME: `${project.root}-cache`,
    });
    return [{ work: '`validate --base` of a passing branch', value, reference, unit: 'ms', target: 1.5 }];
  },
};
