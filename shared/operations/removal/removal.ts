import { idFrom, textAt } from '../../model/body-paths.js';
import type { WavePhase } from '../../model/phase.js';
import { lockType } from '../../model/protection.js';
import type { Lesson } from '../../model/removal.js';
import type { ResourceId } from '../../model/resource-id.js';
import { Members } from '../../planning/members.js';
import type { Paces } from '../../planning/paces.js';
import { answerOf } from '../arm-errors.js';
import { listAll } from '../listing.js';
import { ArmError } from '../ports/arm.js';
import type { Step } from '../step.js';
import { loadMembers } from '../survey-records.js';

/** What the parts of one wave share. Its reads are made on first use, since most waves need none. */
export interface Removal extends Step {
  /** The stack's resources when the removal began, so with those that it has deleted since. */
  members(): Promise<Members>;
  isNew(lesson: Lesson): boolean;
  paces: Paces;
  /** The locks that ARM lists at a scope: those on it, above it and below it. */
  locksAt(scope: ResourceId): Promise<ResourceId[] | ArmError>;
}

const lockPagesMax = 10;

export function removalIn(
  step: Step,
  { survey, lessons = [] }: Pick<WavePhase, 'survey' | 'lessons'>,
  paces: Paces,
): Removal {
  let members: Promise<Members> | undefined;
  const locks = new Map<string, Promise<ResourceId[] | ArmError>>();
  const listLocks = async (scope: ResourceId): Promise<ResourceId[] | ArmError> => {
    const listing = await answerOf(listAll(step, scope.scoped(lockType, 'any'), lockPagesMax));
    if (listing instanceof ArmError) return listing;
    return listing.items.flatMap((item) => idFrom(textAt(item, 'id') ?? '') ?? []);
  };
  return {
    ...step,
    paces,
    members() {
      members ??= loadMembers(step, survey).then((loaded) => new Members(loaded));
      return members;
    },
    isNew: (lesson) => !lessons.some((known) => JSON.stringify(known) === JSON.stringify(lesson)),
    locksAt(scope) {
      const found = locks.get(scope.key) ?? listLocks(scope);
      locks.set(scope.key, found);
      return found;
    },
  };
}
