// A folder that lasts for the whole run, for what tests set up once and share.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setUp(project) {
  const folder = mkdtempSync(join(tmpdir(), 'handoff-test-'));
  project.provide('scratch', folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
