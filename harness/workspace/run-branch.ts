import { infrastructure, messageOf } from '../system/abort.js';
import type { Git } from './git.js';

const MAX_NAMES = 20;

/**
 * Gives the branch, of `name`, `name-2` and so on, that has the commit. If none does yet, it advances the one that is
 * still at `previous`, or else makes a new one.
 */
export async function placeOnBranch(git: Git, name: string, commit: string, previous?: string): Promise<string> {
  const names = Array.from({ length: MAX_NAMES }, (_, index) => (index === 0 ? name : `${name}-${index + 1}`));
  const branches = async (...filter: string[]): Promise<string[]> => {
    const refs = names.map((each) => `refs/heads/${each}`);
    const listed = await git(['for-each-ref', '--format=%(refname:lstrip=2)', ...filter, ...refs]);
    return names.filter((each) => listed.split('\n').includes(each));
  };
  const [holder] = await branches('--contains', commit);
  if (holder) return holder;

  const taken = await branches();
  const unmoved = previous ? await branches('--points-at', previous) : [];
  let refusal: unknown = 'All of its names are taken.';
  for (const branch of [...unmoved, ...names.filter((each) => !taken.includes(each))]) {
    try {
      // Unlike `update-ref`, this refuses a branch that any worktree has checked out or is rebasing.
      await git(['branch', '--no-track', ...(unmoved.includes(branch) ? ['--force'] : []), branch, commit]);
      return branch;
    } catch (error) {
      refusal = error;
    }
  }
  throw infrastructure(
    `The work passed, but the branch ${name} could not be made.`,
    `It is the commit ${commit}: name it with \`git branch NAME ${commit}\`.`,
    messageOf(refusal).split('\n').at(-2) ?? messageOf(refusal),
  );
}
