// views/ lies below agents/ and may not import it, so the build hands it the one fact that it needs from each descriptor.
import { build } from 'esbuild';

const skipLazyImports = {
  name: 'skip-lazy-imports',
  setup: ({ onResolve }) =>
    onResolve({ filter: /./ }, ({ kind }) => (kind === 'dynamic-import' ? { external: true } : undefined)),
};

/** The source of a table from each agent's name to the words that start it, before a first prompt. */
export async function promptCommands() {
  const { outputFiles } = await build({
    entryPoints: ['lib/agents/registry.ts'],
    bundle: true,
    format: 'esm',
    platform: 'node',
    write: false,
    plugins: [skipLazyImports],
  });
  const { AGENTS } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  const rows = AGENTS.map(({ name, program, promptOptions }) => [name, [program, ...promptOptions]]);
  return `export const PROMPT_COMMANDS: Map<string, string[]> = new Map(${JSON.stringify(rows)});\n`;
}
