// The SSH wire encoding (RFC 4251) that keys and signatures share, and the armor around it.

export function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Each field as its length, then its bytes. */
export function fields(...values: (string | Uint8Array)[]): Buffer {
  const bytes = Buffer.allocUnsafe(values.reduce((size, value) => size + 4 + Buffer.byteLength(value), 0));
  let offset = 0;
  for (const value of values) {
    offset = bytes.writeUInt32BE(Buffer.byteLength(value), offset);
    if (typeof value === 'string') bytes.write(value, offset);
    else bytes.set(value, offset);
    offset += Buffer.byteLength(value);
  }
  return bytes;
}

/** The first `count` fields of `bytes`, or fewer if it ends early. */
export function readFields(bytes: Buffer, count: number): Buffer[] {
  const values: Buffer[] = [];
  for (let offset = 0; values.length < count && offset + 4 <= bytes.length; ) {
    const end = offset + 4 + bytes.readUInt32BE(offset);
    if (end > bytes.length) break;
    values.push(bytes.subarray(offset + 4, end));
    offset = end;
  }
  return values;
}

export function armor(label: string, bytes: Buffer): string {
  return `-----BEGIN ${label}-----\n${bytes.toString('base64').replace(/.{1,70}/g, '$&\n')}-----END ${label}-----\n`;
}

export function unarmor(label: string, text: string): Buffer | undefined {
  const begin = `-----BEGIN ${label}-----`;
  const end = `-----END ${label}-----`;
  const trimmed = text.trim();
  if (!trimmed.startsWith(begin) || !trimmed.endsWith(end)) return undefined;
  return Buffer.from(trimmed.slice(begin.length, -end.length), 'base64');
}
