import type { ProjectFiles } from './project-files.js';

/** The usual checks of a Python, Go or Rust project, by their names. */
export async function checksOfLanguages({ files, read }: ProjectFiles): Promise<[name: string, line: string][]> {
  const has = (file: string): boolean => files.includes(file);
  const settings = await read('pyproject.toml');
  const python = has('uv.lock') ? 'uv run python' : has('poetry.lock') ? 'poetry run python' : 'python3';
  const hasPythonTests = files.some((file) => /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/.test(file));
  const candidates: [isWanted: boolean, name: string, line: string][] = [
    [has('poetry.lock'), 'poetry-install', 'poetry install'],
    [has('ruff.toml') || settings.includes('[tool.ruff'), 'ruff', `${python} -m ruff check .`],
    [has('mypy.ini') || settings.includes('[tool.mypy'), 'mypy', `${python} -m mypy .`],
    [has('manage.py'), 'django-test', `${python} manage.py test`],
    [hasPythonTests && !has('manage.py'), 'pytest', `${python} -m pytest -q`],
    [has('go.mod'), 'go-vet', 'go vet ./...'],
    [has('go.mod'), 'go-test', 'go test ./...'],
    [has('Cargo.toml'), 'cargo-test', 'cargo test --workspace --no-fail-fast'],
  ];
  return candidates.filter(([isWanted]) => isWanted).map(([, name, line]) => [name, line]);
}
