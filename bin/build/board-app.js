// Bundles the board's browser app into one script and one style sheet, which the program carries as text.
import { build } from 'esbuild';

/** `inputs` are the files that went in, for the licences. */
export async function bundleBoardApp() {
  const { outputFiles, metafile } = await build({
    entryPoints: { script: 'lib/web/app/main.tsx', style: 'lib/web/app/styles/index.css' },
    tsconfig: 'lib/web/app/tsconfig.json',
    outdir: 'app',
    bundle: true,
    format: 'iife',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    minify: true,
    legalComments: 'none',
    metafile: true,
    write: false,
    logLevel: 'warning',
  });
  const textOf = (name) => outputFiles.find(({ path }) => path.endsWith(name)).text.trim();
  // The minifier leaves control characters raw in strings, and the page may be printed on a terminal.
  const escaped = (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`;
  const script = textOf('script.js').replace(/[^\P{Cc}\n\t]/gu, escaped);
  return { script, style: textOf('style.css'), inputs: Object.keys(metafile.inputs) };
}
