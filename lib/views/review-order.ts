// The order in which a reviewer reads a change: what someone wrote comes before what a program made. Pure, with no imports.

const KINDS = ['source', 'test', 'docs', 'generated', 'lockfile'] as const;
export type FileKind = (typeof KINDS)[number];

/** The first pattern that matches a path gives its kind. */
const PATTERNS: [FileKind, RegExp][] = [
  ['lockfile', /\.(lockb?|lockfile)$|[-.]lock\.(json|ya?ml|hcl)$/],
  ['lockfile', /(^|\/)(npm-shrinkwrap\.json|go(\.work)?\.sum|Package\.resolved|pylock\.toml)$/],
  ['generated', /(^|\/)(node_modules|vendor|third_party|generated|__generated__|__snapshots__)\/|^dist\//],
  ['generated', /\.(min\.(js|css)|(js|css|ts)\.map|snap|svg|pb\.(go|cc|h)|g\.dart)$|_pb2(_grpc)?\.pyi?$/],
  ['generated', /[._](generated|gen)\.\w+$/],
  ['test', /(^|\/)(tests?|specs?|__tests__|testdata|e2e)\/|(^|\/)(test_[^/]*|tests?\.\w+|conftest\.py)$/],
  ['test', /[._-](test|spec)\.\w+$|[a-z]Tests?\.\w+$/],
  ['docs', /\.(md|mdx|rst|adoc)$/],
];

export function kindOfFile(path: string): FileKind {
  return PATTERNS.find(([, pattern]) => pattern.test(path))?.[0] ?? 'source';
}

/** Source, tests, docs, generated files, lockfiles. Files of one kind keep their order. */
export function inReviewOrder<File>(files: File[], pathOf: (file: File) => string): File[] {
  return files
    .map((file) => ({ file, rank: KINDS.indexOf(kindOfFile(pathOf(file))) }))
    .sort((one, other) => one.rank - other.rank)
    .map(({ file }) => file);
}
