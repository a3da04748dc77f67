import { existsSync } from 'node:fs';
import { unescape } from 'node:querystring';

/** These count at the end of a longer word too, as in PGPASSWORD. */
const WORD_ENDING = 'PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|MNEMONIC|CREDENTIALS?';
const KEY = '(API|ACCESS|SECRET|PRIV|PRIVATE|AUTH|MASTER|LICENSE|SIGNING|ENCRYPTION|APP|SSH)?KEY';
/** These count only as whole words: BYPASS, OLDPWD and AUTHOR are no secrets. */
const WHOLE_WORD = `${KEY}|(DB|PG|SSH|SMTP)?PASS|(DB|SQL)PWD|AUTH|AUTHORIZATION|JWT|(SEED|RECOVERY)_(PHRASE|WORDS)`;
const SECRET_WORD = `(${WORD_ENDING}|(^|_)(${WHOLE_WORD})|_(PWD|PW|PAT|PK|SK))`;
const QUALIFIER = '_?\\d+|_(HEX|DER|BASE|B64|PEM|RAW|JSON|VALUE|PROD|PRODUCTION|STAGING|DEV|TEST|LIVE|OLD|NEW)';
const SECRET_NAME = new RegExp(`${SECRET_WORD}(${QUALIFIER})*$|^(AWS_BEARER_TOKEN_\\w+|ANTHROPIC_CUSTOM_HEADERS)$`);
/** Such a name is secret only if its value looks generated: GITHUB_TOKEN_BOT is, and TOKEN_SYMBOL is not. */
const SECRET_WORD_INSIDE = new RegExp(`${SECRET_WORD}S?(_|$)`);
const ORDINARY_NAME = /^GIT_CONFIG_KEY_\d+$|PUBLIC_KEY(_HEX|_DER)?$/;
const DESCRIBES_A_SECRET =
  /_(ID|NAME|FILE|PATH|DIR|URL|URI|HOST|DOMAIN|ADDRESS|CONTRACT|MINT|TYPE|USER|USERNAME|SOCK|VERSION|PREFIX|ALGORITHM)$/;

const GENERATED = /^(?=.*\d)(?=.*[a-z])[\w+/=,-]{16,}$/i;
const SWITCH = /^(true|false|yes|no|on|off|0|1|enabled|disabled|required|optional)$/i;
const REFERENCE = /^\$\{\w+\}$|^\$[A-Z_]+$/;
/** A base64 key may start with a slash too, but it has no extension and is not all in small letters. */
const PATH = /^(~|\.\.?)\/[\w./@-]+$|^(\/[\w.@-]+)+\.[a-z\d]{1,5}$|^(\/[a-z_.-][a-z\d_.-]*){2,}$/;

const IN_URL = /:\/\/([^\s/:@]*)(?::(?!\d+\/)([^\s/]+|[^\s@]+))?@/g;
/** Node providers and webhooks put the key in the address's path. */
const KEYED_ADDRESS = /RPC|WEBHOOK|PROVIDER|ALCHEMY|INFURA/i;
const KEY_IN_PATH = /(?<=:\/\/\S+\/)[\w-]{20,}(?=[/?]|$)/g;
const IN_JSON = /"([\w-]{1,64})"\s*:\s*"((?:[^"\\]|\\.)+)"/g;
/** A query, a connection string, or command-line options. Not a shell's `NAME=value`, which may be a script's sample. */
const IN_SETTINGS = /(?:[?&;,]|(?:^|\s)(?![A-Z\d_]+=))([\w.-]{1,64})=([^\s&;,"']+)/g;
const AFTER_SCHEME = /\b(?:Bearer|Basic) +([\w.~+/=-]{16,})/gi;
const ISSUED_TOKEN =
  /\b(?:gh[pousr]_|github_pat_|glpat-|sk-ant-|sk-proj-|[sr]k_live_|xox[abps]-)[\w-]{20,}|(?<=hooks\.slack\.com\/services\/)[\w/]{20,}/g;
const SHELL_WORD = `'[^']*'|"[^"]*"|[^\\s;&|'"]+`;
const ASSIGNMENT = new RegExp(
  `(?<=(?:^|[;&|(]|\\b(?:env|export)\\s|\\s-e\\s)\\s*(?:\\w+=(?:${SHELL_WORD})\\s+){0,20})\\b(\\w+)=(${SHELL_WORD})`,
  'g',
);
const OPTION = new RegExp(`(?<=\\s)--([\\w-]{1,64})(?:=| +(?!-))(${SHELL_WORD})`, 'g');
const HEADER = /['"]([\w-]{1,64}): *([^\s'"]+)['"]/g;

/** The value of a secret variable, and the keys and passwords within the addresses and inline settings of any. */
export function secretsOf(name: string, value: string): string[] {
  const inPath = KEYED_ADDRESS.test(name) ? (value.match(KEY_IN_PATH) ?? []) : [];
  return [...ownValue(name, value), ...secretsWithin(value), ...inPath.filter((part) => GENERATED.test(part))];
}

/** The keys typed into a shell line: a variable set before a program, an option's value, a header, or a known token. */
export function secretsInLine(line: string): string[] {
  const named = [ASSIGNMENT, OPTION, HEADER].flatMap((pattern) => [...line.matchAll(pattern)]);
  return [
    ...named.flatMap(([, name = '', value = '']) => ownValue(name, value.replace(/^(['"])(.*)\1$/, '$2'))),
    ...secretsWithin(line),
  ].filter((secret) => !/\$[({A-Z]|^\{\w+\}$/.test(secret));
}

export function looksGenerated(value: string): boolean {
  return GENERATED.test(value);
}

export function isSecret(name: string, value: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/\W/g, '_')
    .toUpperCase();
  if (ORDINARY_NAME.test(words) || SWITCH.test(value)) return false;
  if (SECRET_NAME.test(words)) return true;
  return SECRET_WORD_INSIDE.test(words) && !DESCRIBES_A_SECRET.test(words) && GENERATED.test(value);
}

/** A secret variable may only say where the secret is. */
function ownValue(name: string, value: string): string[] {
  if (!isSecret(name, value) || REFERENCE.test(value) || PATH.test(value)) return [];
  return value.startsWith('/') && existsSync(value) ? [] : [value];
}

function secretsWithin(value: string): string[] {
  const matches = (pattern: RegExp): RegExpExecArray[] => [...value.matchAll(pattern)];
  const encoded = [
    // A token may stand in the user's place.
    ...matches(IN_URL).flatMap(([, user = '', password = '']) => [GENERATED.test(user) ? user : '', password]),
    ...matches(IN_SETTINGS).flatMap(([, name = '', setting = '']) => ownValue(name, setting)),
  ];
  return [
    ...encoded.flatMap((secret) => [secret, unescape(secret)]),
    ...matches(IN_JSON).flatMap(([, name = '', text = '']) => ownValue(name, fromJson(text))),
    ...matches(AFTER_SCHEME).map(([, token = '']) => token),
    ...matches(ISSUED_TOKEN).map(([token]) => token),
  ].filter((secret) => secret && !REFERENCE.test(secret));
}

function fromJson(text: string): string {
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    return text;
  }
}
