import type { StackView } from '../../shared/api/shapes/stack.js';
import { exclusionsLostCode, outputsLostCode } from '../../shared/model/native-stack.js';
import type { DenySettings } from '../../shared/model/protection.js';
import { ResourceId } from '../../shared/model/resource-id.js';
import { titled } from '../render/problems.js';

type NativeStackView = NonNullable<StackView['properties']['nativeStack']>;

export const nativeStackName = ({ id }: NativeStackView): string => ResourceId.parse(id).name;

/** What retiring a native stack changes. `asked` are deny settings in place of its own. */
export function retirementLines(native: NativeStackView, asked?: DenySettings): string[] {
  const { mode } = native.denySettings;
  const isDropped = asked?.mode === 'none' && mode !== 'none';
  const losses = native.losses.filter(
    ({ code }) => !(isDropped && code !== outputsLostCode) && !(asked && code === exclusionsLostCode),
  );
  return [
    `Native stack ${nativeStackName(native)} has deny settings of ${mode}.`,
    ...(isDropped ? ['All of that protection is lost, as deny settings of none were asked for.'] : []),
    ...(asked && !isDropped ? [`Ebb applies ${asked.mode} in their place, as asked.`] : []),
    ...losses.flatMap((loss) => titled('On retiring it', loss)),
    ...(losses.length === 0 && !asked ? ['Nothing is lost.'] : []),
  ];
}
