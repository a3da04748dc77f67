import type { User } from '../../spec/schemas/users.js';
import type { Spec } from '../../spec/spec.js';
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
  const pairs = (values: Record<string, string>): string =>
    Object.entries(values)
      .map(([name, value]) => `${JSON.stringify(name)}: ${JSON.stringify(value)}`)
      .join(', ');
  const form =
    login &&
    'path' in login && [
      `It logs in at ${login.path}.`,
      pairs(login.fill) && `Fields, by label: ${pairs(login.fill)}.`,
      login.click && `Button: ${JSON.stringify(login.click)}.`,
      login.shows && `The page then shows ${JSON.stringify(login.shows)}.`,
    ];
  const script = login && !form && "A script logs it in through the app's own pages, as the brief describes them.";
  return [form, script, headers && `It sends the headers ${pairs(headers)}.`].flat().filter(Boolean).join(' ');
}
