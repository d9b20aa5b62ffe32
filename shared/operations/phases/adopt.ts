import type { Gathered } from '../../model/import.js';
import { caseless, ResourceId } from '../../model/resource-id.js';
import { joinedWithoutId } from '../../model/without-id.js';
import { creationListingsFor } from '../../planning/creation-listings.js';
import { importedGeneration } from '../../planning/generation.js';
import { importCandidates, importChanges, importVerdicts } from '../../planning/import-verdicts.js';
import { importWarnings } from '../../planning/import-warnings.js';
import { Members } from '../../planning/members.js';
import { withGeneration } from '../adopt-reading.js';
import { closeAdopted } from '../ledger/adoption.js';
import { LiveReading } from '../live-reading.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';
import { loadSurvey } from '../survey-records.js';
import { loadTestimony } from './prove.js';

/** Holds an import's testimony against when each resource was created, and makes the result the stack's inventory. */
export async function adopt(step: Step, phase: PhaseNamed<'adopt'>): Promise<Outcome> {
  const { records, stacks, stack, running, head } = step;
  const gathered = await records.get<Gathered>(stack, phase.gathered);
  const testimony = await loadTestimony(step, phase.testimony);

  const earlier = await loadSurvey(step, phase);
  const scopes = creationListingsFor(importCandidates(gathered, testimony).map(ResourceId.parse));
  const reading = new LiveReading(step, new Members([]), new Map(), earlier.postponed);
  await reading.readCreationTimes(scopes.filter(({ scope }) => !(scope.key in earlier.created)));
  const listings = Object.values({ ...earlier.created, ...reading.part.created });
  if (listings.length < scopes.length) {
    const part = await records.put(stack, running.id, 'survey', reading.part);
    return { next: { ...phase, parts: [...phase.parts, part] }, at: reading.resumeAt };
  }

  const created: Record<string, number> = Object.assign({}, ...listings);
  const before = await stacks.readResources(stack);
  const putResources = importChanges(before, importVerdicts(gathered, testimony, created), running.id);
  await closeAdopted(
    step,
    head,
    putResources.flatMap(({ id, ownership }) => (ownership === 'owned' ? id : [])),
  );
  const after = new Map([...before, ...putResources].map((row) => [caseless(row.id), row]));
  const generation = importedGeneration(running.id, testimony, putResources);
  const named = testimony.filter(({ isNamed }) => isNamed);
  return {
    head: {
      dependencies: await withGeneration(step, head, generation, [...after.values()]),
      nativeStack: gathered.nativeStack ?? head.nativeStack,
      withoutId: joinedWithoutId(head.withoutId, gathered.withoutId, ...named.map((each) => each.reading.withoutId)),
      needsReconciling: true,
      needsSurvey: true,
    },
    rows: { putResources },
    warnings: importWarnings({ gathered, testimony, created }, putResources, after),
    next: { name: 'survey' },
  };
}
