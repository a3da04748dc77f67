import { init } from '../authoring/init/index.js';
import { nextSteps } from '../authoring/init/next-steps.js';
import { TEMPLATES } from '../authoring/init/template.js';
import { usageError } from '../system/abort.js';
import { cloneProject } from './clone-project.js';
import type { Flags, init as command } from './commands.js';
import { isExistingProject, writeRecipe } from './write-recipe.js';

export async function initCommand(name: string | undefined, flags: Flags<typeof command>): Promise<number> {
  if (flags.repo !== undefined) {
    if (flags.template !== undefined) throw usageError('--repo cannot go with --template. Name its branch with --ref.');
    await cloneProject(name ?? '.', { ...flags, repo: flags.repo });
    console.log(`Cloned into ${name ?? 'this folder'}. If it has no recipe, \`harness init\` there writes one.`);
    return 0;
  }
  if (flags.ref ?? flags.skipInstall)
    throw usageError('--ref and --skip-install need --repo, the repository to clone.');
  if (flags.template === undefined && (await isExistingProject(name !== undefined))) {
    await writeRecipe();
    console.log('Check a branch with `harness validate --base main`.');
    return 0;
  }
  if (name === undefined)
    throw usageError('There is no project here yet, so "init" needs a name, as in `harness init shop`.');
  if (!/^[a-z\d][\w-]{0,49}$/i.test(name))
    throw usageError(`"${name}" cannot name a spec and its files. Use up to 50 letters, digits and dashes.`);
  const template = TEMPLATES.find((each) => each === (flags.template ?? 'web').toLowerCase());
  if (!template) throw usageError(`There is no template "${flags.template}". Use ${TEMPLATES.join(', ')}.`);
  console.log(nextSteps(await init(process.cwd(), name, template, process.env)));
  return 0;
}
