import { isDeepStrictEqual } from 'node:util';
import type { Comparison } from './change-set.js';
import type { DeclaredStack } from './declaration.js';
import { type Finding, notice } from './finding.js';

/** The stacks of the later commit that an added or modified file bears on. */
export function deploysIn(comparison: Comparison, findings: Finding[]): DeclaredStack[] {
  const { before, after, isChanged } = comparison;
  return [...after.stacks.values()].filter((stack) => {
    const { path, template, parameters, templateInputs, parameterInputs, placedBy } = stack;
    const earlier = before.stacks.get(stack.id.key);
    if (parameterInputs.some(isChanged) || hasNewSettings(comparison, stack, earlier)) return true;
    if (!earlier) {
      if ([...templateInputs, ...placedBy].some(isChanged)) return true;
      const message = `${path} now declares ${stack.id.text}, but is not deployed, since none of its files has changed.`;
      findings.push(notice(path, 'NoFileChanged', message, 'To deploy it, change it.'));
      return false;
    }
    if (!templateInputs.some(isChanged)) return false;
    if (!parameters || parameters.key === template.key || after.snapshot?.layout.deploysAllFiles) return true;
    findings.push(
      notice(
        path,
        'DeployAllOff',
        `${path} is not deployed, though its template has changed.`,
        'To deploy such files, turn on Core.DeployAllMultipleTemplateParameterFiles.',
      ),
    );
    return false;
  });
}

function hasNewSettings(
  { isChanged }: Comparison,
  { settings }: DeclaredStack,
  earlier: DeclaredStack | undefined,
): boolean {
  if (settings?.path !== undefined && isChanged(settings.path)) return true;
  return (
    earlier !== undefined &&
    settings?.consulted.some(isChanged) === true &&
    !isDeepStrictEqual(settings.values, earlier.settings?.values)
  );
}
