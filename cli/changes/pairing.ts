import { ProblemError } from '../../shared/model/problem.js';
import { isRemote } from '../bicep/outline.js';
import { fileNameOf, folderOf } from '../git/paths.js';
import { isParameterFile, isTemplateFile, type NamedFile, namedFile, templateKeysOf } from './file-names.js';
import { type Finding, forFile, notice } from './finding.js';
import type { Snapshot } from './snapshot.js';

/** The files of one stack. */
export interface Pair {
  template: NamedFile;
  parameters?: NamedFile;
}

/** AzOps deploys these itself, and not as templates. */
const handledApart = /\.(subscription|providerfeatures|resourceproviders)\.json$/i;
/** The files that mark a scope, which need not say who wrote them. */
const marker = /^microsoft\.(management_managementgroups|subscription_subscriptions|resources_resourcegroups)-/i;

const pulledState = (path: string): Finding =>
  notice(path, 'PulledState', `${path} is state that AzOps pulls or applies itself, so it is no stack.`);

/** Matches parameter files with templates, and picks the templates that can be deployed with none. */
export function pairFiles(snapshot: Snapshot, findings: Finding[]): Pair[] {
  const pairs: Pair[] = [];
  const paired = new Set<string>();
  for (const parameters of snapshot.files.filter(isParameterFile)) {
    const template = forFile(parameters.path, findings, () => pairOf(snapshot, parameters, findings));
    if (!template) continue;
    paired.add(template.path);
    const winner = snapshot.named(parameters.key, 'bicepParameters', parameters.path);
    if (parameters.kind === 'bicepParameters' || !winner || !byName(snapshot, winner, snapshot.layout))
      pairs.push({ template, parameters });
    else
      findings.push(
        notice(parameters.path, 'Overruled', `${parameters.path} is not used, since ${fileNameOf(winner.path)} is.`),
      );
  }
  for (const template of snapshot.files.filter((file) => isTemplateFile(file) && !paired.has(file.path))) {
    if (forFile(template.path, findings, () => standsAlone(snapshot, template, findings))) pairs.push({ template });
  }
  return pairs;
}

function pairOf(snapshot: Snapshot, parameters: NamedFile, findings: Finding[]): NamedFile | undefined {
  const { path, kind } = parameters;
  const { layout, bicep } = snapshot;
  const using = layout.kind === 'plain' && kind === 'bicepParameters' ? bicep.outline(path).using : undefined;
  const template = using === undefined ? byName(snapshot, parameters, layout) : byUsing(snapshot, path, using);
  // A file that others extend or load is a part of theirs, unless it names a template of its own.
  const isPart = bicep.isUsed(path) && (!template || (kind === 'bicepParameters' && !bicep.outline(path).using));
  if (isPart) return undefined;
  if (template && !isPulled(snapshot, template)) return template;
  if (template || isPulled(snapshot, parameters) || (kind === 'jsonParameters' && snapshot.facts(path).wrapsResource)) {
    findings.push(pulledState(path));
    return undefined;
  }
  const meant = using === undefined && byName(snapshot, parameters, { severalMark: '' });
  throw new ProblemError({
    code: 'TemplateNotFound',
    message: `The parameter file ${path} has no template in this commit.`,
    nextStep: meant
      ? `To use it with ${fileNameOf(meant.path)}, turn on Core.AllowMultipleTemplateParameterFiles, with a Core.MultipleTemplateParameterFileSuffix that fits its name.`
      : using && isRemote(using)
        ? 'Use a template in the repository, which can call the registry as a module.'
        : 'Add its template, or delete the parameter file too.',
  });
}

function byName(snapshot: Snapshot, parameters: NamedFile, rule: { severalMark?: string }): NamedFile | undefined {
  const { path, kind } = parameters;
  return templateKeysOf(parameters, rule)
    .map((key) => {
      const json = kind === 'jsonParameters' ? snapshot.named(key, 'json', path) : undefined;
      const fits = json && snapshot.factsIfValid(json.path)?.hasResources !== false && !isBuildOutput(snapshot, json);
      return fits ? json : snapshot.named(key, 'bicep', path);
    })
    .find(Boolean);
}

function byUsing({ bicep, layout }: Snapshot, path: string, using: string): NamedFile | undefined {
  const found = bicep.locate(path, using);
  const file = found === undefined ? undefined : namedFile(found, layout);
  return file && isTemplateFile(file) ? file : undefined;
}

const isBuildOutput = (snapshot: Snapshot, { path, key, kind }: NamedFile): boolean =>
  kind === 'json' &&
  snapshot.named(key, 'bicep', path) !== undefined &&
  snapshot.factsIfValid(path)?.generator === 'bicep';

const isPulled = (snapshot: Snapshot, { path, kind }: NamedFile): boolean =>
  (kind === 'json' || kind === 'jsonParameters') &&
  (handledApart.test(path) || marker.test(fileNameOf(path)) || snapshot.factsIfValid(path)?.generator === 'azops');

function standsAlone(snapshot: Snapshot, template: NamedFile, findings: Finding[]): boolean {
  const { path, key, kind } = template;
  const skip = (finding: Finding): false => {
    findings.push(finding);
    return false;
  };
  if (isPulled(snapshot, template)) return skip(pulledState(path));
  if (snapshot.bicep.isUsed(path) && !snapshot.named(key, 'stackSettings', path))
    return skip(notice(path, 'Module', `${path} is used by another file, so it is no stack of its own.`, ownStackStep));
  // In the subfolders of a plain repository, only parameter files make stacks.
  if (snapshot.layout.kind === 'plain' && snapshot.layout.topOf(folderOf(path)) !== folderOf(path)) return false;
  if (kind === 'json' && (!snapshot.facts(path).isTemplate || isBuildOutput(snapshot, template))) return false;
  if (snapshot.traits(template).needsParameters)
    return skip(notice(path, 'ParametersNeeded', `${path} needs parameters, and has no parameter file.`));
  return true;
}

export const ownStackStep = 'To deploy it as a stack, give it a parameter file, which can be empty.';
