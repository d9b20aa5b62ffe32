import type { SurveyRecords } from '../model/phase.js';
import type { Sighting, Survey, SurveyPart } from '../model/survey.js';
import type { Member } from '../planning/members.js';
import type { Step } from './step.js';

export async function loadMembers({ records, stack }: Step, names: SurveyRecords | undefined): Promise<Member[]> {
  return names ? records.get<Member[]>(stack, names.members) : [];
}

export type LoadedSurvey = { survey: Survey } & Required<Omit<SurveyPart, 'sightings'>>;

export async function loadSurvey(
  { records, stack }: Step,
  names: Pick<SurveyRecords, 'parts'> | undefined,
): Promise<LoadedSurvey> {
  const parts = await Promise.all(names?.parts.map((name) => records.get<SurveyPart>(stack, name)) ?? []);
  return {
    survey: new Map<string, Sighting>(parts.flatMap(({ sightings }) => Object.entries(sightings))),
    created: Object.assign({}, ...parts.map(({ created }) => created)),
    nativeClaims: Object.assign({}, ...parts.map(({ nativeClaims }) => nativeClaims)),
    postponed: Object.assign({}, ...parts.map(({ postponed }) => postponed)),
  };
}
