import type { SandboxedAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Keeps `capture --required` from running a confined agent's command outside a sandbox. */
const sandboxed: AnnotationKind<SandboxedAnnotation> = {
  on: ['add', 'edit'],
};

export default sandboxed;
