// The spec of a job that the command line adds to: a branch, a server that is already up, or checks to discover.
import { problemAt, type Problem } from '../spec/parse/problems.js';
import { smokeSchema } from '../spec/schemas/smoke.js';
import type { Spec } from '../spec/spec.js';
import type { Environment } from '../system/environment.js';
import { usersGit } from '../workspace/git.js';
import { discover, PAGE_DEFAULTS, type Discovery } from './discovery/index.js';
import { filesAt, filesIn, type ProjectFiles } from './discovery/project-files.js';
import type { JobOptions } from './job.js';
import { withInstall } from './task-install.js';

export async function completeSpec(
  stated: Spec,
  options: JobOptions,
  env: Environment,
  problems: Problem[],
): Promise<Discovery> {
  const { task, url, branch, validate } = options;
  const hasNoFile = task?.brief !== undefined;
  const known = { spec: stated, found: [], missing: [] };
  const found =
    hasNoFile && stated.commands.length === 0
      ? await discover(stated, await versionsOf(stated, options, env), env)
      : known;
  if (found !== known && found.spec.commands.length === 0 && !found.spec.smoke && !url) {
    const remedy = [
      ...found.missing,
      'Name a command with --verify-cmd, or write a spec: with no check, any result would pass.',
    ];
    problems.push(
      problemAt({ file: stated.root, line: 1 }, 'No check was found in this project.', remedy.join('\n  ')),
    );
  }
  const spec = withExternalServer(hasNoFile ? await withInstall(found.spec) : found.spec, url);
  if (spec.smoke?.server.external && !validate && !branch)
    problems.push(
      problemAt(
        spec.smoke.server.source,
        'A server that is already up does not serve what the agent builds.',
        'Give it a "command", or use `harness validate`.',
      ),
    );
  return { ...found, spec, missing: found.missing.filter((line) => !(url && line.includes('dev server'))) };
}

async function versionsOf({ root }: Spec, { branch, validate }: JobOptions, env: Environment): Promise<ProjectFiles[]> {
  if (validate) return [await filesIn(validate.workspace)];
  const git = usersGit(root, env);
  // With no commit, seeding says what to do.
  if (!branch) return [await filesAt(git, 'HEAD').catch(() => filesIn(root))];
  return [await filesAt(git, branch.mergeBase), await (branch.ref ? filesAt(git, branch.head) : filesIn(root))];
}

/** Its data is the user's, so nothing resets it. */
function withExternalServer(spec: Spec, url: string | undefined): Spec {
  const source = { file: spec.file, line: 1 };
  const found = (): NonNullable<Spec['smoke']> => ({
    ...smokeSchema.parse({ server: { external: true, url, source }, defaults: PAGE_DEFAULTS, source }),
    discovered: 'old',
  });
  const smoke = spec.smoke ?? (url === undefined ? undefined : found());
  if (!smoke || !(url ?? smoke.server.external)) return spec;
  const server = { ...smoke.server, command: '', external: true, url: url ?? smoke.server.url };
  return { ...spec, smoke: { ...smoke, server }, reset: undefined, semantic: { ...spec.semantic, reset: undefined } };
}
