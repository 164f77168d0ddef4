// Takes the credentials out of a package manager's settings, and leaves its mirrors and proxies.

const SECRET_KEY = /auth|token|passw|passphrase|secret|credential|key/i;
/** The person's own caches are out of sight, so each tool must fall back to its usual place. */
const CACHE_KEY = /^\W*(cache([-_]?(dir|folder))?|store-dir|target-dir|GO(PATH|BIN|(MOD)?CACHE))\W*$/i;
const SECRET_ELEMENT =
  /<(servers|localRepository|[\w.-]*(?:passw|passphrase|token|secret|key)[\w.-]*)(?:\s[^>]*)?(?<!\/)>.*?<\/\1\s*>/gis;
const CERTIFICATE = /^\W*(?:cafile|cert|cainfo|httpsCaFilePath|ssl_verify)\s*[=: ]\s*"?(\/[^"\r\n]+)/gim;

export function withoutCredentials(name: string, text: string): string {
  if (name.endsWith('.xml')) return withoutUserInfo(text.replace(/<!--.*?-->/gs, '').replace(SECRET_ELEMENT, ''));
  const kept: string[] = [];
  let droppedIndent: number | undefined;
  for (const line of withoutUserInfo(text).split('\n')) {
    const indent = line.search(/\S|$/);
    // A value can go on in lines that are indented further.
    if (droppedIndent !== undefined && indent > droppedIndent) continue;
    droppedIndent = mustGo(line.trim()) ? indent : undefined;
    // A comment often holds a token that was once in use.
    if (droppedIndent === undefined && !/^\s*[#;]/.test(line)) kept.push(line);
  }
  return kept.join('\n');
}

export function withoutUserInfo(text: string): string {
  return text.replace(/(?<=\bhttps?:\/\/)[^\s/"'<>]+@/g, '');
}

export function certificatesNamedIn(text: string): string[] {
  return [...text.matchAll(CERTIFICATE)].map(([, path = '']) => path.trim());
}

function mustGo(line: string): boolean {
  if (/^[[#;]|^"?@[\w.-]+:registry\b/.test(line)) return false;
  // npm puts a registry's address before a key, and a table may have all its keys in one line.
  const [key = ''] = line.replace(/^"?\/\/\S*\/:/, '').split(/[=\s]|:\s/);
  const innerKeys = line.match(/(?<=[{,]\s*)["\w-]+(?=\s*[=:])/g) ?? [];
  return CACHE_KEY.test(key) || [key, ...innerKeys].some((each) => SECRET_KEY.test(each));
}
