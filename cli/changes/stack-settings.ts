import { z } from 'zod';
import { denyModes } from '../../shared/model/protection.js';
import { armEnum } from '../../shared/model/validation.js';
import { fileNameOf, folderOf, pathKey } from '../git/paths.js';
import { unmanageChoices } from '../unmanage.js';
import { keyIn } from './file-names.js';
import type { Pair } from './pairing.js';
import { invalidSettings, looseSettings, onOrOff, parseSettings, readSettingsFile, region } from './settings-file.js';
import type { Snapshot } from './snapshot.js';

/** PowerShell takes one value for a list of one. */
const list = z.preprocess((given) => [given].flat(), z.array(z.string())).optional();

const schema = looseSettings({
  actionOnUnmanage: armEnum(unmanageChoices).optional(),
  denySettingsMode: armEnum(denyModes).optional(),
  denySettingsExcludedPrincipal: list,
  denySettingsExcludedAction: list,
  denySettingsApplyToChildScopes: onOrOff.optional(),
  location: region.optional(),
  excludedAzOpsFiles: list,
});

export interface StackSettings {
  /** The `.deploymentStacks.json` file that governs the stack, if any does. */
  path?: string;
  /** That file, and those that were passed over on the way to it. */
  consulted: string[];
  values: Omit<z.output<typeof schema>, 'excludedAzOpsFiles'>;
}

/** The first file that does not exclude the stack governs it, and nothing merges. Throws if one cannot be read. */
export function stackSettingsOf(snapshot: Snapshot, { template, parameters }: Pair): StackSettings {
  const { tree, layout } = snapshot;
  const own = (parameters ?? template).path;
  const stems = [...new Set([parameters?.stem ?? template.stem, template.stem, ''])];
  // AzOps matches the names of compiled files too.
  const names = [
    ...['.json', '.bicep'].map((ending) => template.stem + ending),
    ...(parameters
      ? [fileNameOf(parameters.path), `${parameters.stem}.bicepparam`, `${parameters.stem}.parameters.json`]
      : []),
  ].map(pathKey);

  const consulted = layout.settingsPath ? [layout.settingsPath] : [];
  for (const stem of stems) {
    const path = snapshot.named(keyIn(folderOf(own), stem), 'stackSettings', own)?.path;
    if (path === undefined) continue;
    consulted.push(path);
    const { excludedAzOpsFiles = [], ...values } = parseSettings(schema, readSettingsFile(tree, path), path);
    if (excludedAzOpsFiles.some((name) => names.includes(pathKey(name)))) continue;
    if (
      !values.denySettingsMode &&
      (values.denySettingsExcludedPrincipal?.length ||
        values.denySettingsExcludedAction?.length ||
        values.denySettingsApplyToChildScopes)
    )
      throw invalidSettings(path, 'the other deny settings need "denySettingsMode".');
    return {
      path,
      consulted,
      values: { ...values, actionOnUnmanage: values.actionOnUnmanage ?? layout.actionOnUnmanage ?? 'detachAll' },
    };
  }
  return { consulted, values: { actionOnUnmanage: layout.actionOnUnmanage } };
}
