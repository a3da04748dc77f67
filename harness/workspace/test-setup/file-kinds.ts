import path from 'node:path';
import picomatch from 'picomatch';

const matcher = (globs: string[], nocase = true): ((file: string) => boolean) =>
  picomatch(globs, { dot: true, nocase });

const isInTestFolder = matcher([
  '**/{test,tests,test-d,testdata,__tests__,__snapshots__,__fixtures__,cypress,*.tests,*.test}/**',
  // Deeper in a project, folders with these names often hold the product.
  '{,{packages,apps,libs,crates}/*/}{spec,specs,e2e,fixtures,snapshots}/**',
]);
const hasTestName = matcher([
  '**/*{.,_}{test,tests,spec,test-d}.*',
  '**/{test,tests}{.,_}*',
  '**/*.{cy.*,t.sol,snap,golden,bats,feature,t}',
]);
/** In a source folder, such a name is more often the product's: `src/ab-test.js`. */
const hasDashedTestName = matcher(['**/*-{test,tests,spec}.*', '**/{test,tests}-*']);
const isInSourceFolder = matcher(['**/{src,lib,app}/**']);
const hasTestClassName = matcher(['**/*{Test,Tests,Spec,IT}.{java,kt,scala,groovy,cs,fs,php,swift}'], false);
const isWebRoute = matcher(['**/{app,routes}/**/{,+}{page,route,layout,server}.*']);

/** Files that decide which tests run, or how strict a check is. */
export const isCheckConfig = matcher([
  '**/{vitest,jest,playwright,cypress,karma,ava,wdio,eslint,prettier,stylelint,xo}{.*,}.{config,conf,setup,workspace}.*',
  '**/.{eslint,prettier,stylelint,oxlint,mocha,nyc,c8,tap,pylint,coverage}{rc,rc.*,ignore}',
  '**/{setupTests.*,biome.json,biome.jsonc,.flowconfig,.solhint.json,.solhintignore}',
  '**/{,.}{pytest.ini,pytest.toml,tox.ini,mypy.ini,ruff.toml,flake8,clippy.toml,rspec,rubocop.yml,golangci.*}',
  '**/{conftest.py,noxfile.py,pyrightconfig.json,nextest.toml,Rakefile,phpunit.xml*,phpstan.neon*,psalm.xml}',
  '**/{__mocks__/**,.cargo/config.toml}',
]);

/** Tests, with their snapshots, fixtures and helpers. */
export function isTestFile(file: string): boolean {
  if (isCheckConfig(file) || isWebRoute(file)) return false;
  if (hasDashedTestName(file) && !isInSourceFolder(file)) return true;
  return isInTestFolder(file) || hasTestName(file) || hasTestClassName(file);
}

const hasCodeExtension = matcher([
  '**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro,html,py,rb,php,pl,lua,sh,bash,r,jl}',
  '**/*.{go,rs,c,h,cc,cpp,hpp,zig,java,kt,scala,groovy,clj,cs,fs,swift,m,dart,ex,exs,erl,hs,ml,sol}',
  '**/*.{cxx,hh,cu,mm,pyx,pm,ps1,cljs,cljc,elm,gleam,nim,cr,f90,vy}',
]);
const isBesideProduct = matcher(['{doc,docs,example,examples,.github}/**', '**/*.config.*', '**/setup.py']);

export function isCode(file: string): boolean {
  return hasCodeExtension(file);
}

/** The product's own code: no test, document, example or setting. */
export function isSourceFile(file: string): boolean {
  return isCode(file) && !isTestFile(file) && !isCheckConfig(file) && !isBesideProduct(file);
}

export const isDependencyFile = matcher([
  '**/{package.json,package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,pnpm-workspace.yaml,bun.lockb,*.lock}',
  '**/{requirements*.txt,pyproject.toml,setup.cfg,Pipfile,Cargo.toml,go.mod,go.sum,Gemfile,composer.json,deno.json}',
  '**/{pom.xml,*.gradle,*.gradle.kts,mix.exs,*.csproj}',
]);

/** The program that a configuration file is for: `eslint` for `.eslintrc.json`. */
export function toolOf(configFile: string): string {
  const name = path.basename(configFile).replace(/^\./, '').split('.')[0]!.toLowerCase();
  return { tsconfig: 'typescript', conftest: 'pytest' }[name] ?? name.replace(/(rc|ignore|config)$/, '');
}
