import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as jsonc from 'jsonc-parser';
import picomatch from 'picomatch';
import { z } from 'zod';

/** Joins the product's part of one version of a file with the test setup of another. */
export type Combine = (product: string, tests: string) => string;

/** A name that says that a script or a target checks something. */
export const CHECK_NAME = /test|check|lint|verif|valid|spec|smoke|e2e|assert|types|(^|[^a-z])ci($|[^a-z])/i;
/** What `npm init` writes. */
const NO_TEST_SCRIPT = /^echo \W*Error: no test specified\W* && exit 1$/;

const CHECK_KEYS = 'jest ava mocha tap vitest c8 nyc tsd xo standard eslintConfig eslintIgnore prettier lint test';
/** These say how modules are found and built. A new dependency or folder often needs them changed. */
const BUILD_OPTIONS =
  'paths baseUrl types typeRoots lib target jsx jsxImportSource module moduleResolution resolveJsonModule esModuleInterop allowJs allowImportingTsExtensions experimentalDecorators emitDecoratorMetadata plugins outDir rootDir';

type Json = Record<string, unknown>;
const objectSchema = z.record(z.string(), z.unknown()).catch({});
const objectOf = (value: unknown): Json => objectSchema.parse(value);
const parse = (text: string): Json => objectOf(jsonc.parse(text.replace(/^\uFEFF/, '')));

function withKeysOf(target: Json, source: Json, keys: string): Json {
  const names = keys.split(' ');
  const entries = [
    ...Object.entries(target).filter(([name]) => !names.includes(name) || name in source),
    ...Object.entries(source).filter(([name]) => names.includes(name)),
  ];
  return Object.fromEntries(entries);
}

/** Keeps the text of either side where it can, since a formatter may be among the checks. */
function json(combine: (product: Json, tests: Json) => Json): Combine {
  return (product, tests) => {
    const combined = combine(parse(product), parse(tests));
    const same = [product, tests].find((text) => isDeepStrictEqual(parse(text), combined));
    return same ?? `${JSON.stringify(combined, null, /^[ \t]+/m.exec(product)?.[0] ?? 2)}\n`;
  };
}

export function scriptsOf(manifest: string): Json {
  const { scripts, tasks } = parse(manifest);
  return objectOf(scripts ?? tasks);
}

export function hasPlaceholderScript(manifest: string): boolean {
  return NO_TEST_SCRIPT.test(String(scriptsOf(manifest).test));
}

/** A script that only one side has stays, unless it is a hook of a check and names tests. So does a workspace. */
const manifest = json((product, tests) => {
  const key = 'tasks' in product || 'tasks' in tests ? 'tasks' : 'scripts';
  const scripts = objectOf(tests[key]);
  const isHook = (name: string): boolean =>
    /^(pre|post)/.test(name) && CHECK_NAME.test(name) && name.replace(/^(pre|post)/, '') in scripts;
  const kept = Object.entries(objectOf(product[key])).filter(
    ([name, script]) => name in scripts || !isHook(name) || !/test|spec|snap/i.test(String(script)),
  );
  const combined = withKeysOf(product, tests, CHECK_KEYS);
  if (Array.isArray(tests.workspaces) && Array.isArray(product.workspaces)) {
    const own = product.workspaces.filter((entry) => !String(entry).startsWith('!'));
    const missing = tests.workspaces.filter((entry) => !own.includes(entry));
    combined.workspaces = [...own, ...missing];
  }
  return key in product || key in tests
    ? { ...combined, [key]: { ...Object.fromEntries(kept), ...scripts } }
    : combined;
});

const typeConfig = json((product, tests) => {
  const options = withKeysOf(objectOf(tests.compilerOptions), objectOf(product.compilerOptions), BUILD_OPTIONS);
  return Object.keys(options).length > 0 ? { ...tests, compilerOptions: options } : tests;
});

/**
 * `pattern` finds the test setup, and its first group names each part. A part that only `tests` has is appended if the
 * format allows that. If not, all of `tests` is taken.
 */
function parts(pattern: RegExp, { canAppend = false, keepsExtra = false } = {}): Combine {
  return (product, tests) => {
    const wanted = [...tests.matchAll(pattern)];
    const replaced = product.replace(pattern, (whole, name: string) => {
      const index = wanted.findIndex((part) => part[1] === name);
      return index >= 0 ? wanted.splice(index, 1)[0]![0] : keepsExtra ? whole : '';
    });
    if (wanted.length === 0) return replaced;
    return canAppend ? [replaced, ...wanted.map(([whole]) => whole)].join('\n') : tests;
  };
}

const BRACES = Array.from({ length: 6 }).reduce<string>((inner) => `\\{(?:[^{}]|${inner})*\\}`, '\\{[^{}]*\\}');
const SECTIONS =
  '(?:tool[.:])?(?:pytest|mypy|ruff|pyright|pylint|flake8|coverage|tox|black|isort|poe)|(?:workspace\\.)?lints|test\\]';

/** A target that builds nothing and depends on no file, so a check may run it. */
const MAKE_TASK = '(?!all|build|compile|install|deps|setup|gen|dist)[\\w-]+(?=\\s*:[\\w \\t-]*$)';

const FORMATS: [string, Combine][] = [
  ['{package.json,composer.json,deno.json,deno.jsonc}', manifest],
  ['{tsconfig,jsconfig}*.json', typeConfig],
  [
    '{pyproject.toml,setup.cfg,Cargo.toml,bunfig.toml}',
    parts(
      new RegExp(`^(\\[+(?:${SECTIONS}).*|(?:autotests|doctest|test) *=.*)(?:(?<=\\])(?:\\r?\\n(?!\\[).*)*)?`, 'gm'),
      {
        canAppend: true,
      },
    ),
  ],
  ['foundry.toml', parts(/^((?:no[_-])?match[_-]\w+|test) *=.*/gm)],
  ['.npmrc', parts(/^(script-shell|ignore-scripts|node-options) *=.*/gm, { canAppend: true })],
  [
    '{vite,hardhat,next,nuxt}.config.*',
    parts(new RegExp(`\\b(test|mocha|typescript|eslint)['"]?\\s*:\\s*${BRACES},?`, 'g')),
  ],
  [
    '{makefile,gnumakefile,justfile}',
    parts(
      new RegExp(`^([\\w.-]*(?:test|check|lint|verify)[\\w.-]*|${MAKE_TASK})\\s*[:?+=].*(?:\\r?\\n[ \\t]+.*)*`, 'gim'),
      {
        canAppend: true,
        keepsExtra: true,
      },
    ),
  ],
  [
    'pom.xml',
    parts(
      /<plugin>(?:(?!<\/plugin>)[^])*(surefire|failsafe|checkstyle|jacoco)[^]*?<\/plugin>|<(?:skipTests|maven\.test\.[\w.]+)>.*/g,
    ),
  ],
  [
    '*.gradle{,.kts}',
    parts(new RegExp(`^((?:tasks\\.\\S*)?test\\b[^{\\n]*)(?:${BRACES}|$)`, 'gim'), { canAppend: true }),
  ],
  [
    '*.rs',
    parts(/^#\[cfg\(test\)\]\s*(?:#\[.*\s*)*(?:pub\S* )?mod (\w+)\s*(?:;|\{.*\}\s*$|\{[^]*?^\})/gm, {
      canAppend: true,
    }),
  ],
];

/** For a file that holds both a part of the product, such as dependencies, and a part of its test setup. */
export function combinerFor(file: string): Combine | undefined {
  return FORMATS.find(([glob]) => picomatch.isMatch(path.basename(file), glob, { dot: true, nocase: true }))?.[1];
}
