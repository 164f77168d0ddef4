import type { RepositoriesAnnotation } from '../../generated/types.js';
import type { AnnotationKind } from '../annotation.js';

/** Lets `done` and `submit` refuse a scan that left a repository out. */
const repositories: AnnotationKind<RepositoriesAnnotation> = {
  on: ['note', 'scan'],
  fold({ paths }, { entry, task }) {
    if (entry.type === 'scan') task.scanned = { envelope: entry.id, paths };
    else task.scanRepositories = paths;
  },
};

export default repositories;
