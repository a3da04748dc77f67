import { entry, list, section, text, verbatim } from '../parse/fields.js';
import { gitRef } from './seed.js';

const word = text.transform((value) => value.trim());
const location = {
  repo: word.optional().describe('The git repository that holds the skill.'),
  ref: gitRef.optional().describe('Its branch, tag or commit.'),
};

export const skillsIndexSchema = section({
  description: verbatim.optional().describe('What this index is for.'),
  defaults: section(location).prefault({}).describe('Where a skill is, unless it says so itself.'),
  skills: list(
    entry({
      name: word.describe('What a spec calls it.'),
      path: word.describe('Its SKILL.md in the repository. One that starts with ./, ../ or / is local.'),
      tags: list(text).describe('Your own labels.'),
      description: verbatim.optional().describe('When to use it, told to the agent.'),
      ...location,
    }),
  ).describe('The skills that a spec can name.'),
});
