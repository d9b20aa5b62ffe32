import type { Problem } from './problem.js';

/** What a template deployed through an extension, such as Microsoft Graph. */
export interface ResourceWithoutId {
  type: string;
  name: string;
}

/** The list lives in a stack's head. */
const listedMax = 200;

export const joinedWithoutId = (...lists: (ResourceWithoutId[] | undefined)[]): ResourceWithoutId[] | undefined => {
  const all = new Map(lists.flatMap((list = []) => list.map((each) => [titleOfWithoutId(each), each] as const)));
  return all.size > 0 ? [...all.values()].slice(0, listedMax) : undefined;
};

export const titleOfWithoutId = ({ type, name }: ResourceWithoutId): string => `${type} ${name}`;

export const hasNoId: Problem = {
  code: 'NoResourceId',
  message: 'It lives outside Azure Resource Manager and has no resource id, so Ebb can neither read nor delete it.',
  nextStep: 'Delete it through its own service. For Microsoft Graph, that is "az ad" or the Entra admin center.',
};

export const notDeletableWarnings = (resources: ResourceWithoutId[] = []): Problem[] =>
  resources.length === 0
    ? []
    : [
        {
          ...hasNoId,
          message: `These live outside Azure Resource Manager and have no resource id, so Ebb cannot delete them: ${resources.map(titleOfWithoutId).join(', ')}.`,
        },
      ];
