// How tests are written in each language. The patterns are matched against a source's masked code (see source.ts), where
// comments are blank and a string is two double quotes around underscores.

/** What a marker applies to. */
export type Reach =
  /** The call, function or class that starts with it. */
  | 'next'
  /** The rest of the block that it stands in. */
  | 'rest'
  /** The test that it stands in, or the rest of the file if it stands in none. */
  | 'case'
  | 'file';

export interface Marker {
  pattern: RegExp;
  reach: Reach;
  /** The marker counts only where this follows what it reaches. */
  before?: RegExp;
}

export interface Language {
  files: RegExp;
  comments: RegExp;
  strings: RegExp;
  /** `lines`: braces make blocks, and a line's end may end a statement. */
  layout: 'braces' | 'lines' | 'indentation';
  /** Spacing or the kind of quote changes what a program does. */
  hasMeaningfulLayout?: boolean;
  /** Paths whose tests a runner finds. */
  collected: RegExp;
  /** Among those, the names that every runner of the language finds. */
  conventional?: RegExp;
  /** A new file among the tests may be loaded although no test names it, or take the place of one that a test does name. */
  loadsHelpers?: boolean;
  /** The start of a test. */
  cases?: RegExp;
  /** The start of an assertion that is given the value which it judges. */
  assertions?: RegExp;
  /** Whatever else can fail a test. */
  failures?: RegExp;
  /** What keeps code from running, or its failure from counting, always or under a condition. */
  disablers: Marker[];
  /** Lists of inputs for one test. Each pattern ends with the list's opening bracket. */
  tables: Marker[];
  /** What keeps the tests of other files from running. */
  silencers?: RegExp;
  /** What can end a whole run early, or change what the tests of other files see. */
  sideEffects?: RegExp;
  /** Comments that mean something to a tool. Matched against the text itself. */
  directives?: RegExp;
  /** Directives that keep the file out of some builds. Matched against the text itself. */
  constraints?: RegExp;
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => `(?:${source})`).join('|'), 'gm');
}

function markers(reach: Reach, ...patterns: RegExp[]): Marker {
  return { pattern: anyOf(...patterns), reach };
}

const SLASH_COMMENTS = /\/\/.*|\/\*[\s\S]*?\*\//;
const DOUBLE_QUOTED = /"(?:\\[\s\S]|[^"\\\n])*"/;
const SINGLE_QUOTED = /'(?:\\[\s\S]|[^'\\\n])*'/;
const CHARACTER = /'(?:\\[^'\n]*|\\'|[^'\\\n]{1,2})'/;
const TRIPLE_QUOTED = /"""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''/;

const NEVER_TAKEN = markers('next', /\b(?:if|while) *(?:\( *(?:false|0) *(?:\)|&&)|false\b)/);
/** A return that no `if` guards, or a bare one that is all that an `if` does. */
const EARLY_RETURN = markers(
  'rest',
  /\breturn(?<=(?:[{};]\s*|(?<!\belse\s*|\b(?:if|for|while)\b.*\)\s*|:\s*)\n\s*)return)(?: Ok\(\(\)\)| 0| EXIT_SUCCESS| true)? *(?:;|$)/,
  /\bif\b[^{};\n]{0,200}(?:\) *return *(?:;|$)|\{\s*return;?\s*\})/,
);
const EMPTY_CATCH: Marker = { ...markers('next', /\btry(?=\s*\{)/), before: /^\s*catch\s*(?:\([^)]*\))?\s*\{\s*\}/ };
const HELPER_CALL = /\b(?<!\b(?:function|def|func|fn|void) )_?(?:assert|check|verify|expect)(?:[A-Z_]\w*)? *\(/;
/** An assignment, outside every function, to a member of something that other files may share. */
const PATCH_ON_LOAD = /^\w[\w.()"]*(?:\.\w+|\[[^\]]*\]) *=[^=]/;
const TABLE_NAME = /\b\w*(?:[cC]ases|CASES|[tT]ests|TESTS|[tT]able|[sS]cenarios|[eE]xamples|[vV]ectors)/.source;

export const JAVASCRIPT: Language = {
  files: /\.[cm]?[jt]sx?$/,
  comments: /\/\/.*|\/\*[\s\S]*?\*\/|^#!.*/,
  strings: anyOf(
    DOUBLE_QUOTED,
    SINGLE_QUOTED,
    /`(?:\\[\s\S]|[^`\\])*`/,
    // A slash where a value is expected starts a regular expression.
    /\/(?<=(?:[(,=:[!&|?{;]|=>|\breturn)\s*\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//,
  ),
  layout: 'lines',
  collected: /^(?!.*(?:^|\/)(?:support|helpers?)\/(?!.*[._-](?:test|spec)\.))/,
  conventional: /[._-](?:test|spec)\.\w+$|(?:^|\/)__tests__\//,
  loadsHelpers: true,
  cases: anyOf(
    /(?<![.\w$])(?:[xf]?it|x?test|specify|(?:t|Deno)\.test)(?:\.(?!describe|before|after|step|use|extend)\w+)* *\(/,
  ),
  assertions: anyOf(
    /\b(?:assert|expectTypeOf)(?:\.\w+)* *[(<]|(?<![.\w])(?:expect|should\w*) *\(/,
    /(?<![.\w])(?:t\.)?(?:ok|is|not|true|false|same|match|throws\w*|rejects|(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]quals?)\(/,
    new RegExp(`(?<!\\.)${HELPER_CALL.source}`),
  ),
  failures: anyOf(
    /\.expect\(|\.should\b|\bthrow\b(?<=\)\s*\{?\s*throw)|\bprocess\.exit(?:\((?! *0? *\))|Code *= *(?![ 0]))/,
  ),
  disablers: [
    markers(
      'next',
      /(?<![.\w$])(?:it|test|describe|suite|context)(?:\.\w+)*\.(?:skip|todo|skipIf|runIf|fails|failing|fixme)\b/,
      /(?<![.\w$])x(?:it|test|describe|context)\b/,
      /(?<![.\w$])(?:it|test|describe|suite)\( *"_*",\s*\{[^{}]*\b(?:skip|todo)\b(?!: *false)/,
    ),
    markers('case', /\b(?:this|t|ctx|context)\.(?:skip|todo)\(|(?<![.\w])pending\(/),
    markers('rest', /\bprocess\.exit\( *0? *\)/, /\breturn(?<=[{;]\s*return) done\(\)/),
    markers('file', /\bprocess\.exit\((?<=^process\.exit\() *0? *\)(?=[^\n]*\n[\s\S]*\bassert)/),
    NEVER_TAKEN,
    EARLY_RETURN,
    EMPTY_CATCH,
  ],
  tables: [
    markers('next', /\b(?:it|test|describe)(?:\.\w+)*\.(?:each|for)\(\s*\[/, /\bfor *\([^()]* of \[/),
    markers('next', /(?<![\w)\]])\[(?=(?:[^[\]]|\[(?:[^[\]]|\[[^[\]]*\])*\])*\]\s*\.forEach\()/),
    markers('rest', new RegExp(`${TABLE_NAME}(?::[^=\\n]+)? *= *\\[`)),
  ],
  silencers: anyOf(/(?<![.\w$])(?:(?:it|test|describe|suite|context)(?:\.\w+)*\.only\b|f(?:it|describe)\( *")/),
  sideEffects: anyOf(
    /\bprocess\.(?:exit(?!\([1-9])|reallyExit|exitCode|on|once)\b|\brequire\.cache\b|\bassert\.\w+ *=[^=]/,
    /^(?:before|after)(?:Each)?\(/,
    PATCH_ON_LOAD,
  ),
  directives: /@ts-[\w-]+|@(?:jest|vitest)-environment.*/g,
};

const PYTHON: Language = {
  files: /\.py$/,
  comments: /#.*/,
  strings: anyOf(TRIPLE_QUOTED, DOUBLE_QUOTED, SINGLE_QUOTED),
  layout: 'indentation',
  collected: /(?:^|\/)(?:test[^/]*|[^/]*_tests?)\.py$/,
  conventional: /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/,
  loadsHelpers: true,
  cases: anyOf(/\bdef test\w* *\(/),
  assertions: anyOf(/\bassert\b/, HELPER_CALL),
  failures: anyOf(
    /\b(?:pytest\.(?:raises|warns|fail)|self\.fail|raise AssertionError|(?:sys\.exit|SystemExit)\((?!0?\)))/,
  ),
  disablers: [
    markers(
      'next',
      /@(?:\w+\.)*(?:skip\w*|xfail|expectedFailure)\b/,
      /\b(?:if|while) (?:False|0)\b/,
      /\bclass (?!Test)\w+(?:\((?:object)?\))?:/,
      /\bwith (?:contextlib\.)?suppress\( *(?:AssertionError|Exception|BaseException)/,
    ),
    {
      ...markers('next', /\btry:/),
      before: /^\s*except *(?:AssertionError|Exception|BaseException)?(?: as \w+)?:\s*pass\b/,
    },
    markers('case', /\b(?:pytest\.(?:skip|xfail|importorskip)|self\.skipTest)\(|\braise (?:\w+\.)?SkipTest/),
    markers('file', /^ *pytestmark\b.*\b(?:skip|skipif|xfail)\b|^ *__test__ *= *False/),
    markers(
      'rest',
      /\breturn\b(?<=^ *return).*$|\bif\b.{0,200}:\s*return *$|\b(?:sys\.exit|os\._exit|exit|quit)\(0?\)/,
    ),
  ],
  tables: [
    markers(
      'next',
      /@[\w.]*parametrize\(\s*(?:"_*"|\([^()]*\)|\[[^[\]]*\]),\s*[[(]/,
      /\bfor\b(?<=^ *for) [\w, ()]+ in [[(]/,
    ),
    markers('rest', new RegExp(`${TABLE_NAME}(?::[^=\\n]+)? *= *[[(]`)),
  ],
  silencers: anyOf(/^(?:os\._exit|pytest\.exit)\(/),
  sideEffects: anyOf(
    /\b(?:os\._exit|pytest\.exit|sys\.exit(?!\([1-9])|atexit|pytest_plugins|sys\.modules)\b|^setattr\(/,
    PATCH_ON_LOAD,
  ),
  directives: /# *type:.*/g,
};

const GO_SYSTEMS =
  'aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows';
const GO_MACHINES = '386|amd64|arm|arm64|loong64|mips\\w*|ppc64\\w*|riscv64|s390x|wasm';

const GO: Language = {
  files: /\.go$/,
  comments: SLASH_COMMENTS,
  strings: anyOf(DOUBLE_QUOTED, CHARACTER, /`[^`]*`/),
  layout: 'lines',
  collected: /^(?!(?:.*\/)?[_.]).*_test\.go$/,
  conventional: new RegExp(`(?<!_(?:${GO_SYSTEMS}|${GO_MACHINES}))_test\\.go$`),
  cases: anyOf(/^func (?:\([^)]*\) *)?(?:Test(?!Main\b)|Fuzz|Example)(?![a-z])\w*\(|\b[ts]\.Run\( *"/),
  assertions: anyOf(/\b(?:assert|require)\.(?!New)\w+\(/, HELPER_CALL),
  failures: anyOf(/\b(?:t|tb|tt)\.(?:Error|Fatal|Fail)\w*\(/),
  disablers: [markers('case', /\.Skip(?:f|Now)?\(/), markers('rest', /\bos\.Exit\(0\)/), NEVER_TAKEN, EARLY_RETURN],
  tables: [
    markers('rest', /(?:\]|\.\.\.\]) *struct *\{(?:[^{}]|\{[^{}]*\})*\} *\{/),
    markers('rest', new RegExp(`${TABLE_NAME} *:?= *(?:map)?\\[\\w*\\]\\*?(?!struct)[\\w.]+\\{`)),
  ],
  silencers: anyOf(/^func TestMain\((?![\s\S]*\bm(?:\.Run\(|[,)](?! *\{)))/),
  sideEffects: anyOf(/^func (?:TestMain|init)\(|\b(?:os|syscall)\.Exit\(|^var\b.*=.*\(/),
  directives: /\/\/ *(?:go:|\+build).*|\/\/ *(?:[uU]nordered o|O)utput:.*(?:\n\s*\/\/.*)*/g,
  constraints: /^\/\/ *(?:go:build|\+build) (?!go1\.\d+\s*$)/m,
};

export const RUST: Language = {
  files: /\.rs$/,
  comments: SLASH_COMMENTS,
  strings: anyOf(/\bb?r(?<hashes>#*)"[\s\S]*?"\k<hashes>/, /"(?:\\[\s\S]|[^"\\])*"/, CHARACTER),
  layout: 'braces',
  collected: /^/,
  cases: anyOf(
    /#\[(?:\w+::)*(?:test|rstest|test_case|case|quickcheck|wasm_bindgen_test)\b/,
    /#\[cfg\(test\)\]\s*mod \w+;/,
  ),
  assertions: anyOf(/\b(?:prop_|debug_)?assert\w*! *[({[]/, HELPER_CALL),
  failures: anyOf(/\bpanic!|#\[should_panic|\.(?:unwrap|expect)_err\(/),
  disablers: [
    markers('case', /#\[ignore\b(?<=test\][^{};]*)/),
    markers('next', /#\[ignore\b|#\[cfg(?:_attr\([^\]]*\bignore|\((?!test\)))/),
    markers('file', /#!\[cfg\((?!test\))/),
    markers('rest', /\bexit\(0\)/),
    NEVER_TAKEN,
    EARLY_RETURN,
  ],
  tables: [
    markers('next', /\bfor [^{};]+ in &?(?:vec!)?\[/),
    markers('rest', new RegExp(`${TABLE_NAME}(?::[^=\\n]+)? *= *&?(?:vec!)?\\[`)),
  ],
  sideEffects: anyOf(/\bexit\(/),
};

const JAVA: Language = {
  files: /\.(?:java|kt|scala|groovy)$/,
  comments: SLASH_COMMENTS,
  strings: anyOf(TRIPLE_QUOTED, DOUBLE_QUOTED, CHARACTER),
  layout: 'braces',
  collected: /^(?!.*\/resources\/)/,
  conventional: /(?:^|\/)(?:Test\w*|\w*(?:Tests?|TestCase))\.\w+$/,
  loadsHelpers: true,
  cases: anyOf(
    /@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|Property)\b/,
    /\bvoid test\w*\((?<!@\w*Test\b[^{};]*)/,
  ),
  assertions: anyOf(HELPER_CALL),
  failures: anyOf(/\bfail\(|\bassert |\bthrow new AssertionError|\bexpected *= *\w+\.class|\bSystem\.exit\((?!0)/),
  disablers: [
    markers('next', /@(?:[\w.]+\.)?(?:Disabled\w*|Enabled\w+|Ignore)\b/),
    markers(
      'case',
      /@(?:[\w.]+\.)?(?:Disabled\w*|Enabled\w+|Ignore)\b(?<=@\w*Test\b[^{};]*)|\bassume[A-Z]\w*\(|\benabled *= *false/,
    ),
    markers('rest', /\bSystem\.exit\(0\)/),
    NEVER_TAKEN,
    EARLY_RETURN,
    EMPTY_CATCH,
  ],
  tables: [
    markers('next', /@(?:Value|Csv)Source\([^{})]*\{/),
    markers('rest', /\bStream\.of\((?=\s*(?:Arguments\.|arguments\())/),
  ],
  sideEffects: anyOf(/\bSystem\.exit\(|\.halt\(|\baddShutdownHook\(/),
};

const C: Language = {
  files: /\.(?:c|cc|cpp|cxx|h|hpp)$/,
  comments: SLASH_COMMENTS,
  strings: anyOf(DOUBLE_QUOTED, CHARACTER),
  layout: 'braces',
  collected: /^/,
  cases: anyOf(
    /\b(?<!define )(?:RUN_TEST\w*|TEST(?:_F|_P|_CASE)?|START_TEST|cmocka_unit_test\w*|mu_run_test|g_test_add\w*) *\(/,
  ),
  assertions: anyOf(/\b(?<!define )(?:\w*(?:ASSERT|assert)\w*|(?:EXPECT|CHECK|REQUIRE)\w*) *\(/),
  failures: anyOf(/\b(?:TEST_FAIL\w*|abort)\(|\bexit\((?!0|EXIT_SUCCESS)|\breturn (?:1|EXIT_FAILURE);/),
  disablers: [
    markers('rest', /\b(?:TEST_IGNORE\w*|TEST_PASS|GTEST_SKIP|skip)\(|\bexit\((?:0|EXIT_SUCCESS)\)/, /# *if 0\b/),
    markers('next', /\bTEST\w*\([^)]*\bDISABLED_/),
    markers('file', /# *define NDEBUG\b/),
    NEVER_TAKEN,
    EARLY_RETURN,
  ],
  tables: [markers('rest', new RegExp(`${TABLE_NAME}\\[\\w*\\] *= *\\{`))],
};

/** Any command of a shell script can fail it, so each counts but those that only print or set things up. */
const SHELL: Language = {
  files: /\.(?:sh|bash|bats)$|(?:^|\/)(?:run[-_]?)?tests?$/,
  comments: /(?<![^\s;])#.*/,
  strings: anyOf(/"(?:\\[\s\S]|[^"\\])*"/, /'[^']*'/),
  layout: 'lines',
  hasMeaningfulLayout: true,
  collected: /^/,
  cases: anyOf(/^@test\b/),
  failures: anyOf(
    /(?<=(?:^(?<!\\\n)|;|&&|\bthen|\bdo|\bif|\{)[ \t]*)(?!(?:echo|printf|true|set|cd|export|local|sleep|exit|return|if|then|else|fi|for|do|done|esac)\b|\w+=\S*[ \t]*(?:$|;)|.*\|\| *(?:true|:|exit 0) *$)[\w./[!"$]/,
  ),
  disablers: [markers('rest', /(?<=(?:^|;) ?)exit(?: 0)? *(?:$|;)|\bset \+e\b/), markers('case', /^\s*skip\b/)],
  tables: [],
};

const LANGUAGES = [JAVASCRIPT, PYTHON, GO, RUST, JAVA, C, SHELL];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ files }) => files.test(path));
}
