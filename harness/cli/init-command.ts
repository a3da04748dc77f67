import { init } from '../authoring/init/index.js';
import { nextSteps } from '../authoring/init/next-steps.js';
import { TEMPLATES } from '../authoring/init/template.js';
import { readArguments, usageError } from './arguments.js';

export async function initCommand(args: string[]): Promise<number> {
  const { values, positionals } = readArguments(args, { template: { type: 'string', default: 'web' } }, 1);
  const [name] = positionals;
  if (name === undefined) throw usageError('"init" needs a name, as in `harness init shop`.');
  if (!/^[a-z\d][\w-]{0,49}$/i.test(name))
    throw usageError(`"${name}" cannot name a spec and its files. Use up to 50 letters, digits and dashes.`);
  const template = TEMPLATES.find((each) => each === values.template.toLowerCase());
  if (!template) throw usageError(`There is no template "${values.template}". Use ${TEMPLATES.join(', ')}.`);
  console.log(nextSteps(await init(process.cwd(), name, template, process.env)));
  return 0;
}
