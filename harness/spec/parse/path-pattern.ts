import picomatch from 'picomatch';

/** Brackets and parentheses are always literal: `app/(shop)/[id]/page.tsx` is a file's name. */
export function isGlob(pattern: string): boolean {
  return /[*?]|\{[^}]*,[^}]*\}/.test(pattern);
}

/** Matches the path itself or, if it is a glob, what the glob matches; and all that is beneath those. */
export function pathMatcher(patterns: string[]): (file: string) => boolean {
  if (patterns.length === 0) return () => false;
  const globs = patterns.filter(isGlob).map((glob) => glob.replace(/[[\]()!+@|]/g, '\\$&'));
  const matchesGlob = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**/*`]),
    { dot: true },
  );
  return (file) => patterns.some((pattern) => file === pattern || file.startsWith(`${pattern}/`)) || matchesGlob(file);
}
