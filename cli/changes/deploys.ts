import { isDeepStrictEqual } from 'node:util';
import type { Comparison } from './comparison.js';
import type { Declaration, DeclaredStack } from './declaration.js';
import { type Finding, notice } from './finding.js';
import { ownStackStep } from './pairing.js';
import { lostFile } from './retired.js';

/** The stacks of the later commit that an added or modified file bears on. */
export function deploysIn(comparison: Comparison, findings: Finding[]): DeclaredStack[] {
  const { before, after, isChanged, isRestored } = comparison;
  return [...after.stacks.values()].filter((stack) => {
    const { path, template, templateInputs, parameterInputs, placedBy } = stack;
    const earlier = before.stacks.get(stack.id.key);
    if (parameterInputs.some(isChanged) || hasNewSettings(comparison, stack, earlier)) return true;
    if (earlier?.path !== path && isRestored(path)) return true;
    if (!earlier) {
      if ([...templateInputs, ...placedBy].some(isChanged)) return true;
      const message = `${path} now declares ${stack.id.text}, but is not deployed, since none of its files has changed.`;
      findings.push(notice(path, 'NoFileChanged', message, 'To deploy it, change it.'));
      return false;
    }
    if (!templateInputs.some(isChanged)) {
      const message = `${earlier.template.path} is gone, but its stack stays, since ${template.path} declares it too.`;
      if (!after.tree.idOf(earlier.template.path)) findings.push(notice(path, 'TemplateReplaced', message));
      return false;
    }
    if (followsTemplate(after, stack)) return true;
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

/** Whether a change to its template deploys the stack. */
const followsTemplate = ({ snapshot }: Declaration, { template, parameters }: DeclaredStack): boolean =>
  !parameters || parameters.key === template.key || snapshot?.layout.deploysAllFiles === true;

/** For a range that starts off the first-parent line, where the history does not show a parameter file's deletion. */
export function hadParameters(
  { before }: Comparison,
  { path, parameters }: DeclaredStack,
  findings: Finding[],
): boolean {
  const lost =
    !parameters && [...before.stacks.values()].find((each) => each.parameters && each.template.path === path);
  if (lost) findings.push(lostFile(path, lost.path, ownStackStep));
  return Boolean(lost);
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
