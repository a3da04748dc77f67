import type { FieldValue, LoginStep, User } from '../../spec/schemas/users.js';
import type { Spec } from '../../spec/spec.js';
import { stepsOf } from '../../spec/users.js';
import { MAILBOX_VARIABLE } from '../../tiers/services/services.js';

/** The services, variables and accounts that the checks expect. No value of a variable is told. */
export function describeAppSetup({ services = {}, env = {}, reset, users = {} }: Spec): string[] {
  const lines = [
    ...Object.entries(services).map(([name, { command }]) =>
      command
        ? `The service "${name}" (\`${command}\`) runs during your turn. The checks get a new one, with no data.`
        : `The service "${name}" is an SMTP server on 127.0.0.1, with no TLS or password. Send all mail to it. \`curl $${MAILBOX_VARIABLE}\` shows what it has.`,
    ),
    ...Object.entries(env).map(([name, value]) => `You, the commands and the server get ${name}=${value}`),
    ...(reset ? [`\`${reset.command}\` must put the data back as it first was, also while the server runs.`] : []),
    ...Object.entries(users).map(([name, user]) => `The account "${name}" must exist. ${describeUser(user)}`),
  ];
  const notes = [
    Object.keys(services).length > 0 && 'Ports change each time, so read them from the variables.',
    /\{(port|url)\}/.test(Object.values(env).join()) && "{port} and {url} are those of the app's server, and change each time.",
    lines.some((line) => line.includes('{env.')) && '{env.NAME} is the value of the variable NAME. Write it into no file.',
    Object.keys(users).length > 0 && 'The checks log in as a person would. Add no route or shortcut for tests.',
  ];
  return [...lines, ...notes.filter((note) => note !== false)];
}

function describeUser({ login, headers }: User): string {
  const form = login &&
    'path' in login && [
      login.saved && 'It starts from a session that a person has saved.',
      `It logs in at ${login.path}.`,
      stepsOf(login).map(describeStep).join(' Then: '),
      login.shows && `The page then shows ${JSON.stringify(login.shows)}.`,
    ];
  const script = login && !form && "A script logs it in through the app's own pages, as the brief describes them.";
  return [form, script, headers && `It sends the headers ${pairs(headers)}.`].flat().filter(Boolean).join(' ');
}

function describeStep({ fill = {}, click, openLink }: LoginStep): string {
  const parts = [
    pairs(fill) && `Fields, by label: ${pairs(fill)}.`,
    click && `Button: ${JSON.stringify(click)}.`,
    openLink && `It opens the link that is mailed to ${openLink.mailTo}.`,
  ];
  return parts.filter(Boolean).join(' ');
}

function pairs(values: Record<string, FieldValue>): string {
  return Object.entries(values)
    .map(([name, value]) => `${JSON.stringify(name)}: ${describeValue(value)}`)
    .join(', ');
}

function describeValue(value: FieldValue): string {
  if (typeof value === 'string') return JSON.stringify(value);
  return 'totp' in value ? `the TOTP code for the secret ${value.totp}` : `the code that is mailed to ${value.mailTo}`;
}
