// The commands of tox's environments, and the settings that decide whether they count.
import { parseData, valueAt } from '../manifests.js';
import { type Follow, pathIn, record, takeOption } from './walk.js';

type Settings = Map<string, Record<string, unknown>>;

const DECISIVE = /^(commands(_pre|_post)?|ignore_(outcome|errors)|set_?env|change_?dir|platform)$/;
/** The name of the section that every environment inherits. */
const BASE = '';
const CORE = 'tox';

/** In the order in which tox looks for them. */
const FILES: Record<string, (text: string) => Settings> = {
  'tox.ini': fromIni,
  'setup.cfg': fromIni,
  'pyproject.toml': (text) => fromToml(valueAt(parseData(text, 'toml'), 'tool', 'tox')),
  'tox.toml': (text) => fromToml(parseData(text, 'toml')),
};

export const followTox: Follow = async (walk, args, place) => {
  const chosen = takeOption(args, /^-e$/).values.flatMap((value) => value.split(','));
  for (const [name, read] of Object.entries(FILES)) {
    const path = pathIn(place, name);
    const settings = read((await walk.files.text(path)) ?? '');
    const core = settings.get(CORE) ?? {};
    const listed =
      [core.env_list ?? core.envlist ?? [...settings.keys()]]
        .flat()
        .join(' ')
        .match(/[\w.-]+/g) ?? [];
    const own = (chosen.length > 0 ? chosen : listed).filter((each) => each !== CORE);
    for (const environment of [BASE, ...own]) {
      const decisive = Object.entries(settings.get(environment) ?? {}).filter(([key]) => DECISIVE.test(key));
      const piece = environment === BASE ? "tox's commands" : `tox's commands for '${environment}'`;
      const text = decisive.length > 0 ? JSON.stringify(decisive) : '';
      if (!record(walk, { path, piece, text })) continue;
      const commands = decisive.filter(([key]) => key.startsWith('commands')).flatMap(([, value]) => value);
      const lines = commands.map((command) =>
        [command]
          .flat()
          .filter((word) => typeof word === 'string')
          .join(' '),
      );
      await walk.shell(
        lines
          .join('\n')
          .replace(/\{tox_?(?:inidir|root)\}/g, '.')
          .replace(/\{env_?python\}/g, 'python'),
        place,
      );
    }
  }
};

function fromIni(text: string): Settings {
  const settings: Settings = new Map();
  const plain = text.replace(/^[ \t]*[#;].*\n|\r/gm, '');
  for (const [, core, name = BASE, body = ''] of plain.matchAll(
    /^\[(?:(tox)(?::tox)?|testenv(?::(.*))?)\]((?:\n(?!\[).*)*)/gm,
  )) {
    const pairs = [...body.matchAll(/^(\w+) *=(.*(?:\n+[ \t].*)*)/gm)];
    const values = pairs.map(([, key, value = '']) => [key, value.trim().replace(/\s*\n\s*/g, '\n')]);
    settings.set(core ?? name, Object.fromEntries(values));
  }
  return settings;
}

function fromToml(data: unknown): Settings {
  const legacy = valueAt(data, 'legacy_tox_ini');
  if (typeof legacy === 'string')
    return fromIni(legacy.replace(new RegExp(`^${/^ *(?=\[)/m.exec(legacy)?.[0] ?? ''}`, 'gm'), ''));
  const environments = Object.entries(Object(valueAt(data, 'env')));
  const all = [[CORE, data], [BASE, valueAt(data, 'env_run_base')], ...environments];
  return new Map(all.map(([name, values]) => [String(name), Object(values)]));
}
