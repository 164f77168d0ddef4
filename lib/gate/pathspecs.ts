/** In a plain pathspec, two stars and a slash need at least one folder. People mean them as .gitignore does. */
export function withGlobs(pathspec: string): string[] {
  if (pathspec.startsWith(':') || !pathspec.includes('**')) return [pathspec];
  return [pathspec, `:(glob)${pathspec}`, `:(glob)${pathspec.replace(/\/$/, '')}/**`];
}
