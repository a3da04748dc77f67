import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { unescape } from 'node:querystring';
import { frontmatterOf } from '../parse/frontmatter.js';
import { SKILL_LIMITS } from '../schemas/output.js';

export const SKILL_ID = 'skill';

const SKILL_FILE = 'SKILL.md';
const KEYS = ['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools'];
const NAME = /^[a-z\d]+(-[a-z\d]+)*$/;
const CODE = /^ *(`{3,}|~{3,})[^]*?^ *\1|`[^`\n]*`|<!--[^]*?-->/gm;
const LINK = /(?:\]\(|^ {0,3}\[[^\]\n^]+\]:) *(?:<([^>\n]+)>|((?:[^\s()]|\([^\s()]*\))+))/gm;

export interface SkillOptions {
  /** What the skill must be called, or null for any name. Default: its folder's name. */
  name?: string | null;
  maxLines?: number;
  maxFiles?: number;
  /** The skill's files. Default: all in the folder. */
  files?: string[];
}

/** What keeps a folder from being a skill by the Agent Skills specification (agentskills.io). Empty if it is one. */
export function skillFaults(folder: string, options: SkillOptions = {}): string[] {
  const { name = path.basename(path.resolve(folder)), files = filesIn(folder) } = options;
  const { maxLines = SKILL_LIMITS.maxLines, maxFiles = SKILL_LIMITS.maxFiles } = options;
  if (!files.includes(SKILL_FILE) || !isFile(path.join(folder, SKILL_FILE))) return [`There is no ${SKILL_FILE}.`];
  const text = readFileSync(path.join(folder, SKILL_FILE), 'utf8');
  const { fields, fault, body } = frontmatterOf(text);
  const lines = text.trimEnd().split('\n').length;
  const links = linksIn(body);
  const exists = (link: string): boolean => files.some((file) => `${file}/`.startsWith(`${link}/`));
  return [
    ...(fields ? fieldFaults(fields, name) : [`${SKILL_FILE} ${fault}.`]),
    body.trim() === '' && `${SKILL_FILE} has no instructions after its frontmatter.`,
    lines > maxLines && `${SKILL_FILE} has ${lines} lines; the limit is ${maxLines}.`,
    files.length > maxFiles && `The skill has ${files.length} files; the limit is ${maxFiles}.`,
    ...files
      .filter((file) => file.startsWith('references/') && !links.includes(file))
      .map((file) => `${SKILL_FILE} has no Markdown link to ${file}.`),
    ...links
      .filter((link) => !exists(link))
      .map((link) => `${SKILL_FILE} links to ${link}, which is not in the skill.`),
  ].filter((each) => typeof each === 'string');
}

function fieldFaults(fields: Record<string, unknown>, expectedName: string | null): (string | false)[] {
  const { name, metadata } = fields;
  const text = (key: string, isRequired: boolean, most = Infinity): string | false => {
    const value = fields[key];
    if (value === undefined) return isRequired && `The frontmatter has no "${key}".`;
    if (typeof value !== 'string' || value.trim() === '') return `"${key}" must be a text that is not empty.`;
    const { length } = Array.from(value);
    return length > most && `"${key}" has ${length} characters; the limit is ${most}.`;
  };
  const isTextMap =
    metadata instanceof Object &&
    !Array.isArray(metadata) &&
    Object.values(metadata).every((value) => typeof value === 'string');
  return [
    ...Object.keys(fields).map(
      (key) => !KEYS.includes(key) && `The frontmatter has the unknown key "${key}". Put it under "metadata".`,
    ),
    text('name', true, 64),
    typeof name === 'string' &&
      !NAME.test(name) &&
      '"name" must be lowercase letters and digits, with single hyphens between them.',
    typeof name === 'string' &&
      expectedName !== null &&
      name !== expectedName &&
      `"name" is "${name}", and must be "${expectedName}", like the skill's folder.`,
    text('description', true, 1024),
    text('license', false),
    text('compatibility', false, 500),
    text('allowed-tools', false),
    metadata !== undefined && !isTextMap && '"metadata" must map keys to texts. Quote a number.',
  ];
}

/** The relative paths that the Markdown links to, outside code and comments. */
function linksIn(body: string): string[] {
  const targets = [...body.replace(CODE, '').matchAll(LINK)]
    .map(([, bracketed, bare]) => (bracketed ?? bare!).replace(/[#?].*/, ''))
    .filter((target) => target !== '' && !/^([a-z][a-z\d+.-]*:|\/\/)/i.test(target));
  return [...new Set(targets.map((target) => path.posix.normalize(unescape(target)).replace(/\/$/, '')))];
}

function filesIn(folder: string): string[] {
  const entries = existsSync(`${folder}/`) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return entries.filter((entry) => !/(^|\/)(\.git|\.DS_Store)(\/|$)/.test(entry) && isFile(path.join(folder, entry)));
}

function isFile(file: string): boolean {
  return existsSync(file) && statSync(file).isFile();
}
