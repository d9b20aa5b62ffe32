import type { Problem } from './problem.js';
import type { Dependencies, TemplateVersions } from './stack.js';
import type { ResourceWithoutId } from './without-id.js';

/** What has been learnt so far from a finished deployment and its nested ones. Reading can span several steps. */
export interface DeploymentReading {
  correlationId?: string;
  unread: string[];
  /** The keys of the nested deployments met so far. */
  modules: string[];
  written: string[];
  /** Targets of failed writes, before and after checking that they exist. */
  unchecked: string[];
  attempted: string[];
  /** Those that then did not exist. */
  failed?: string[];
  /** Keys. */
  read: string[];
  listed: string[];
  withoutId?: ResourceWithoutId[];
  dependencies: Dependencies;
  /** The keys of the deployments that could not be read in full, and the first few causes. */
  lost: string[];
  gaps: Problem[];
  /** After a cancel: until when writes that ARM still shows as running are waited for. */
  drainUntil?: number;
  /** Until then, lists of operations that do not fit the root's record are taken to lag, and are read again. */
  doubtUntil?: number;
  /** This pass through the deployments began before then. */
  isEarly?: boolean;
  root?: string;
  /** Those of the linked templates, which the request does not show. */
  apiVersions?: TemplateVersions;
  /** The latest time that ARM's records give. */
  endedAt?: number;
}
