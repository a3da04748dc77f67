import { appFiles, RULES, validatorFiles, VALIDATORS } from '../app.js';
import type { Figure, Row } from '../figure.js';

const GIT = ['git', '-c', 'user.name=bench', '-c', 'user.email=bench@localhost', '-c', 'commit.gpgSign=false'];

export const branchRow: Row = {
  name: 'branch',
  async measure(project): Promise<Figure[]> {
    project.write({ ...appFiles(), ...validatorFiles() });
    const spec = project.spec('branch', { ...RULES, seed: undefined, validators: VALIDATORS });
    await project.time([...GIT, 'init', '--initial-branch=main']);
    await project.time([...GIT, 'add', '.']);
    await project.time([...GIT, 'commit', '--message=Start']);
    const reference = await project.validate(spec, '.');

    await project.time([...GIT, 'switch', '--create', 'change']);
    project.replace('src/Page5.tsx', 'of the benchmark', 'of this benchmark');
    await project.time([...GIT, 'commit', '--all', '--message=Reword a heading']);
    const value = await project.harness(['validate', spec, '--base', 'main'], {
      XDG_CACHE_HOME: `${project.root}-cache`,
    });
    return [{ work: '`validate --base` of a passing branch', value, reference, unit: 'ms', target: 1.5 }];
  },
};
