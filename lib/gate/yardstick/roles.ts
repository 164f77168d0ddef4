// What a file is to the tests, as far as its path tells.
import { languageOf } from './languages.js';

/**
 * `test`: a test or a helper. `fixture`: data that tests read, such as a snapshot, even if it looks like code.
 * `configuration`: a file that a test runner reads without being told to. `product`: everything else.
 */
export type Role = 'test' | 'fixture' | 'configuration' | 'product';

/** Matches a path with one of these as a whole folder name. */
function inFolder(...names: RegExp[]): RegExp {
  return new RegExp(`(?:^|/)(?:${names.map(({ source }) => source).join('|')})/`, 'i');
}

/** Matches a path that ends in one of these whole names. */
export function named(...names: RegExp[]): RegExp {
  return new RegExp(`(?:^|/)(?:${names.map(({ source }) => source).join('|')})$`);
}

const CONFIGURATION = named(
  /\.(mocharc|taprc|nycrc|c8rc)(\.\w+)?|mocha\.opts|jasmine\.(json|[cm]?js)|karma\.conf\.\w+/,
  /(jest|vitest|ava|playwright|cypress)[.-]([\w-]+\.)*(config|setup|workspace|projects)(\.[\w-]+)+|setupTests\.\w+/,
  /conftest\.py|\.?pytest\.(ini|toml)|\.coveragerc|(site|user)customize\.py/,
  /\.cargo\/config(\.toml)?|\.config\/nextest\.toml/,
  /\.mvn\/(maven|jvm)\.config|junit-platform\.properties|testng\.xml|META-INF\/services\/org\.(junit|testng)\.[\w.]+/,
  /CTest(Config|Custom)\.cmake|\.rspec|phpunit\.xml(\.dist)?/,
  // Jest puts these in the place of real modules by itself.
  /__mocks__\/.+/,
);

const FIXTURE_FOLDER = inFolder(/__(fixtures|snapshots)__/, /test[-_]?(data|fixtures?)/);
/** A product may have a module of such a name, so code in there is a fixture only among tests. */
const LIKELY_FIXTURE_FOLDER = inFolder(/fixtures?|snapshots?|goldens?|expected/);
const FIXTURE_NAME =
  /\.(snap|snapshot|golden|ambr|expected)$|\.approved\.\w+$|(^|\/)expected([._-]\w+)*\.(txt|out|json)$/;

const TEST_FOLDER = inFolder(
  /tests?|__(tests?|specs?)__|(?<!(?:src|lib|pkg|internal)\/.*)specs?|e2e|cypress|testsuite/,
  /(unit|integration|functional|acceptance|e2e|smoke|system|android|common|jvm)[-_]?tests?/,
  /tests?[-_]?(utils?|helpers?|support|lib)/,
);

const TEST_WORD = /([^/]*[._-])?(run|unit|self)?tests?([._-][^/]*)?/.source;
const TEST_NAME = named(
  new RegExp(`${TEST_WORD}\\.(sh|bash|c|cc|cpp|cxx|h|hpp|rb|php|pl|lua|exs|dart)`),
  /([^/]*[._-])?(run|unit|self)?tests?\.([cm]?[jt]sx?|py|rs)|[^/]*[._-](spec|cy|test-d)\.[cm]?[jt]sx?/,
  /tests?[._-][^/]*\.([cm]?[jt]sx?|py|rs)|test(utils?|helpers?)\.\w+/,
  /[^/]*_test\.go|[^/]*_spec\.(rb|lua)|[^/]*\.bats|(run[-_]?)?tests?/,
  /(Test[A-Z]\w*|\w*(Tests?|TestCase|[a-z]IT))\.(java|kt|scala|groovy|cs|swift|php)/,
);

/** Inside a folder of tests, these still say what is installed or are only read by people and linters. */
const BESIDE_TESTS = named(
  /package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|(requirements|constraints)[^/]*\.(txt|in)|pyproject\.toml/,
  /(uv|poetry|Cargo)\.lock|go\.(mod|sum)|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?/,
  /(README|LICENSE|CHANGELOG|CONTRIBUTING)[^/]*|\.(git\w+|eslint[^/]*|prettier[^/]*|editorconfig)/,
);

/** Maven and Gradle keep only the product in src/main, whatever its packages are called. */
const NEVER_TESTS =
  /(^|\/)(src\/main\/(java|kotlin|scala|groovy|resources)|node_modules)\/|^(\.github|docs?)\/.*\.(md|rst|ya?ml)$/;
const SPECIFICATION = /(^|\/)specs?\/.*\.(md|rst|adoc)$/;

/** `isListed` says that the policy's `tests` names the path. */
export function roleOf(path: string, isListed = false): Role {
  if (!isListed && (NEVER_TESTS.test(path) || SPECIFICATION.test(path))) return 'product';
  if (FIXTURE_NAME.test(path) || FIXTURE_FOLDER.test(path)) return 'fixture';
  const isAmongTests = isListed || TEST_FOLDER.test(path);
  const isData = !languageOf(path) || path.startsWith('fixtures/');
  if (LIKELY_FIXTURE_FOLDER.test(path) && (isAmongTests || isData)) return 'fixture';
  if (CONFIGURATION.test(path)) return 'configuration';
  if (BESIDE_TESTS.test(path)) return 'product';
  return isAmongTests || TEST_NAME.test(path) ? 'test' : 'product';
}
