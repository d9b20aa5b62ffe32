import type { PlannedAction } from '../../shared/model/plan.js';
import type { Declarations } from '../changes/declaration.js';
import { changesMarkdown, entryOf, skippedJson } from '../changes/render.js';
import { planLines } from '../plan/render.js';
import { cell, code, codeBlock, markdownTable } from '../render/markdown.js';
import { titled } from '../render/problems.js';
import { counted } from '../render/text.js';
import type { Forecast } from './forecast.js';
import { titleOf } from './outcome.js';
import type { Plan } from './plan.js';
import { plannedChanges } from './render.js';
import type { Ending } from './run.js';

type Column = PlannedAction | 'modify';

const columns: [Column, heading: string, count: string][] = [
  ['create', 'Create', 'to create'],
  ['modify', 'Modify', 'to modify'],
  ['takeOver', 'Take over', 'to take over'],
  ['detach', 'Detach', 'to detach'],
  ['hold', 'Hold', 'held'],
  ['delete', 'Delete', 'to delete'],
];

const closing = 'This was a dry run: nothing was changed.';

const countOf = (all: Forecast[], wanted: Column): number =>
  all
    .flatMap(({ plan }) => plan?.changes ?? [])
    .filter(({ action, modified }) => (modified ? 'modify' : action) === wanted).length;

const isPartial = ({ plan }: Forecast): boolean => !plan || (plan.unpredicted ?? []).length > 0;

/** What a push would do, resource by resource. */
export function previewOf(
  declarations: Declarations,
  push: Plan,
  forecasts: Forecast[],
): Pick<Ending, 'json' | 'lines' | 'markdown'> {
  const entries = (wanted: Forecast['action']): object[] =>
    forecasts.filter(({ action }) => action === wanted).map(forecastJson);
  const blocks = forecasts.flatMap((each) => [
    `${titleOf(each.stack)} (${each.action}, ${each.actionOnUnmanage}):`,
    ...forecastLines(each).map((line) => line && `  ${line}`),
    '',
  ]);
  return {
    json: {
      from: push.from,
      to: push.to,
      deploy: entries('deploy'),
      delete: entries('delete'),
      ...skippedJson(push.skipped),
    },
    lines: [...blocks, totalsOf(forecasts), closing],
    markdown: [...changesMarkdown(plannedChanges(declarations, push)), ...resourcesMarkdown(forecasts), '', closing],
  };
}

/** The plan's name is left out: a push takes none, and these changes are no longer quite its own. */
const forecastJson = ({ stack, actionOnUnmanage, plan, error }: Forecast): object => ({
  ...entryOf(stack),
  actionOnUnmanage,
  changes: plan?.changes,
  unpredicted: plan?.unpredicted,
  warnings: plan?.warnings,
  error,
});

const forecastLines = ({ plan, error }: Forecast): string[] => (plan ? planLines(plan) : titled('No plan', error));

function totalsOf(all: Forecast[]): string {
  const counts = columns.map(([action, , words]) => `${countOf(all, action)} ${words}`);
  const partial = all.filter(isPartial).length;
  const doubt = partial > 0 ? ` The push may do more: ${counted(partial, 'stack')} could not be planned in full.` : '';
  return `Resources: ${counts.join(', ')}.${doubt}`;
}

function resourcesMarkdown(forecasts: Forecast[]): string[] {
  if (forecasts.length === 0) return [];
  // A long summary is cut short, so deletes come first.
  const all = forecasts.toSorted((a, b) => countOf([b], 'delete') - countOf([a], 'delete'));
  const figure = (each: Forecast, action: Column): string => {
    const count = countOf([each], action);
    const text = each.plan ? `${count}${isPartial(each) ? '?' : ''}` : '?';
    return action === 'delete' && count > 0 ? `**${text}**` : text;
  };
  return [
    '',
    '### Resources',
    '',
    totalsOf(all),
    '',
    ...markdownTable(
      ['Stack', ...columns.map(([, heading]) => heading)],
      all.map((each) => [cell(titleOf(each.stack)), ...columns.map(([action]) => figure(each, action))]),
      ['---', ...columns.map(() => '--:')],
    ),
    ...all.flatMap((each) => ['', `#### ${code(titleOf(each.stack))}`, ...codeBlock(forecastLines(each))]),
  ];
}
