import { nearest } from '../parse/fields.js';
import { problemAt, type Problem } from '../parse/problems.js';
import { sourceOfKey, type Spec } from '../spec.js';
import { placeholderUses, variableOf, type PlaceholderUse } from '../variables.js';

/** A placeholder that stands for nothing would reach the app as it is written. */
export function unknownPlaceholders(spec: Spec): Problem[] {
  const { services = {}, env, reset, users = {}, smoke } = spec;
  const everywhere = ['root', ...Object.keys(services).map((name) => `services.${name}.port`)];
  const address = smoke ? ['port', 'url'] : [];
  const problemsOf = (uses: PlaceholderUse[], own: string[], isMeant: IsMeant): Problem[] => {
    const known = [...own, ...everywhere];
    return uses
      .filter((use) => !known.includes(use.placeholder) && !variableOf(use) && !isOfAnotherLanguage(use))
      .filter((use) => /^(env|services?)\./i.test(use.placeholder) || isMeant(use, known))
      .map(({ placeholder, source }) => {
        const meant = nearest(placeholder, known);
        const all = [...known, 'env.NAME'].map((name) => `{${name}}`).join(', ');
        const remedy = meant ? `Did you mean "${meant}"?` : `Here you can use ${all}.`;
        return problemAt(source, `{${placeholder}} stands for nothing.`, remedy);
      });
  };

  const inRequests = (smoke?.requests ?? []).flatMap(({ path, headers, source, ...request }, index, all) => {
    const captured = all.slice(0, index + 1).flatMap(({ capture = {} }) => Object.keys(capture));
    const { json, form, body, expect } = request;
    return [
      // A capture that a path lacks has a message of its own.
      ...problemsOf(placeholderUses(path, source), captured, () => false),
      ...problemsOf(placeholderUses(headers, source), captured, always),
      ...problemsOf(placeholderUses({ json, form, body, expect }, source), captured, isWholeValue),
    ];
  });
  return [
    ...Object.values(services).flatMap((service) =>
      problemsOf(placeholderUses(service, service.source), ['port', 'dataDir'], isNearMiss),
    ),
    ...problemsOf(placeholderUses(env, sourceOfKey(spec, 'env')), address, always),
    ...problemsOf(placeholderUses(reset, sourceOfKey(spec, 'reset')), ['port', 'url'], isNearMiss),
    ...Object.values(users).flatMap(({ login, headers, source }) => [
      ...problemsOf(placeholderUses(headers, source), [], always),
      ...problemsOf(placeholderUses(login, source), [], isWholeValue),
    ]),
    ...inRequests,
  ];
}

/** Whether braces are meant as a placeholder. Shell lines, passwords and bodies have other uses for them. */
type IsMeant = (use: PlaceholderUse, known: string[]) => boolean;

const always: IsMeant = () => true;
const isNearMiss: IsMeant = ({ placeholder }, known) => nearest(placeholder, known) !== undefined;
/** A GraphQL query may be one word in braces. */
const isWholeValue: IsMeant = ({ placeholder, text, key }) => text === `{${placeholder}}` && key !== 'query';

/** A shell's `${NAME}`, a template's `{{name}}`, or a pattern's `{3}`. */
function isOfAnotherLanguage({ placeholder, text }: PlaceholderUse): boolean {
  return /^\d+$/.test(placeholder) || [`\${${placeholder}}`, `{{${placeholder}}}`].some((each) => text.includes(each));
}
