import type { SurveyRecords } from '../model/head.js';
import type { Sighting, Survey, SurveyPart } from '../model/survey.js';
import type { Member } from '../planning/members.js';
import type { Step } from './step.js';

export interface LoadedSurvey {
  members: Member[];
  survey: Survey;
  postponed: SurveyPart['postponed'];
}

export async function loadSurvey({ records, stack }: Step, names: SurveyRecords | undefined): Promise<LoadedSurvey> {
  if (!names) return { members: [], survey: new Map(), postponed: {} };
  const [members, parts] = await Promise.all([
    records.get<Member[]>(stack, names.members),
    Promise.all(names.parts.map((name) => records.get<SurveyPart>(stack, name))),
  ]);
  return {
    members,
    survey: new Map<string, Sighting>(parts.flatMap(({ sightings }) => Object.entries(sightings))),
    postponed: Object.assign({}, ...parts.map(({ postponed }) => postponed)),
  };
}
