// lefthook generates the hook file from its config, so ours goes in that config. It goes in as a script, because
// lefthook skips its commands when a push changes no file, as one that deletes the ledger does.
import { join, posix } from 'node:path';
import { readFileIfPresent } from '../files.js';
import { LINE, runsOurs } from '../project/hook-script.js';

const NAME = 'git-handoff.sh';
const JOB = { runner: 'sh', use_stdin: true };
const KEYS = ['pre-push', 'scripts', NAME];
const FILES = ['', '-local'].flatMap((kind) =>
  ['', '.', '.config/'].flatMap((place) =>
    ['yml', 'yaml', 'json', 'jsonc', 'toml'].map((ending) => `${place}lefthook${kind}.${ending}`),
  ),
);

interface Config {
  file: string;
  text: string;
}

export function lefthookConfigs(root: string): Config[] {
  return FILES.flatMap((file) => {
    const text = readFileIfPresent(join(root, file))?.toString();
    return text === undefined ? [] : [{ file, text }];
  });
}

/** What a person must do for lefthook to run our script. Undefined if it does. */
export async function lefthookAdvice(root: string, isInstalled: boolean): Promise<string | undefined> {
  const { default: yaml } = await import('yaml');
  const configs = lefthookConfigs(root);
  const isYaml = ({ file }: Config): boolean => /\.ya?ml$/.test(file);
  for (const { file, text } of configs.filter(isYaml)) {
    const [error] = yaml.parseDocument(text).errors;
    if (error) return `mend ${file}, which lefthook cannot read: ${error.message.split('\n')[0]?.replace(/:$/, '')}`;
  }
  const folder = configs
    .map(({ text }) => /^\W*source_dir["']?\s*[:=]\s*["']?([^\s"',]+)/m.exec(text)?.[1])
    .findLast(Boolean);
  const script = posix.join(folder ?? '.lefthook', 'pre-push', NAME);
  const hasScript = runsOurs(readFileIfPresent(join(root, script))?.toString());
  const hasJob = configs.some(({ text }) => text.split('\n').some((line) => /^[^#]*git-handoff\.sh/.test(line)));
  if (hasScript && hasJob) return isInstalled ? undefined : "run 'lefthook install'";

  const scriptStep = hasScript ? [] : [`put this line in ${script}:\n  ${LINE}`];
  if (hasJob) return scriptStep.join();
  const [config = { file: 'lefthook.yml', text: '' }] = configs;
  const jobStep = isYaml(config)
    ? await yamlStep(config)
    : `in ${config.file}, set ${KEYS.map((key) => `"${key}"`).join('.')} to ${JSON.stringify(JOB)}, and run 'lefthook install'`;
  return [...scriptStep, jobStep].join('\n');
}

/** A key may occur only once, so a file that has a `pre-push` section is given that whole section with our job in it. */
async function yamlStep({ file, text }: Config): Promise<string> {
  const { default: yaml } = await import('yaml');
  const existing = (yaml.parse(text, { merge: true }) as Record<string, { scripts?: object } | null> | null)?.[
    'pre-push'
  ];
  const section = yaml.stringify(
    { 'pre-push': { ...existing, scripts: { ...existing?.scripts, [NAME]: JOB } } },
    { lineWidth: 0 },
  );
  const what =
    existing === undefined ? `add this to the end of ${file}` : `replace the pre-push section of ${file} with this`;
  return `${what}, and run 'lefthook install':\n${section.trimEnd()}`;
}
