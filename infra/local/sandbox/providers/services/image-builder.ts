import { ArmError } from '../../arm-error.js';
import { type ArmId, tryParseId } from '../../arm-id.js';
import type { Cloud } from '../../cloud.js';
import { asObject, field, type Json, type JsonObject, members, sameText, textAt, valuesAt } from '../../json.js';
import type { Resource } from '../../state/resource-store.js';
import type { Written } from '../by-products.js';
import { typeKeyOf } from '../by-type.js';
import { type Change, childId, type Lifecycle, propertyOf, says, updateOf, withProperties } from '../lifecycle.js';

const runState = 'lastRunStatus.runState';
const isBuilding = (template: Resource): boolean => says(template, runState, 'Running', 'Canceling');
const isBusy = (template: Resource): boolean => isBuilding(template) || updateOf(template) !== undefined;

const withRun = (template: Written, lastRunStatus: JsonObject): Written => withProperties(template, { lastRunStatus });

function notAllowed(template: Resource, operation: string): ArmError {
  const states = `provisioning state: ${template.work?.state ?? template.state} or run state: ${propertyOf(template, runState) ?? 'none'}`;
  return new ArmError(
    409,
    'OperationNotAllowed',
    `Operation ${template.id.type}/${operation} is not allowed in ${states}.`,
  );
}

/** `galleryImageId` names a version, or an image whose next version the service numbers itself. */
function versionFor(cloud: Cloud, distributor: Json): ArmId | undefined {
  const id = tryParseId(textAt(distributor, 'galleryImageId') ?? '');
  const image = id?.typeKey === typeKeyOf('Compute/galleries/images/versions') ? id.parent : id;
  if (image?.typeKey !== typeKeyOf('Compute/galleries/images') || !cloud.resources.get(image)) return undefined;
  if (image !== id) return id;
  let patch = 0;
  while (cloud.resources.get(childId(image, `versions/1.0.${patch}`))) patch++;
  return childId(image, `versions/1.0.${patch}`);
}

function finishBuild(cloud: Cloud, template: Resource): Change {
  const { location } = template.body;
  const endTime = cloud.timer.timestamp();
  // Neither tag names the template. Only its run outputs lead to what it published.
  const source = members(asObject(propertyOf(template, 'source'))).map(([name, value]) => `${name}: ${value}`);
  const marks = { VMImageBuilderSource: source.join(', '), correlationId: cloud.newGuid() };
  const published: Written[] = [];
  for (const distributor of valuesAt(template.body, 'properties.distribute[]')) {
    if (!sameText(textAt(distributor, 'type') ?? '', 'SharedImage')) continue;
    const id = versionFor(cloud, distributor);
    if (!id) {
      const error = new ArmError(404, 'NotFound', 'A gallery image to distribute to was not found.');
      return { writes: [withRun(template, { runState: 'Failed', endTime, message: error.message })], error };
    }
    const tags = { ...asObject(field(distributor, 'artifactTags')), ...marks };
    const output = childId(template.id, `runOutputs/${textAt(distributor, 'runOutputName') || id.parent?.name}`);
    published.push(
      { id, body: { location, tags, properties: { publishingProfile: { publishedDate: endTime } } } },
      { id: output, body: { properties: { artifactId: id.text } } },
    );
  }
  return { writes: [withRun(template, { runState: 'Succeeded', endTime }), ...published] };
}

export const imageTemplate: Lifecycle = {
  patchesSlowly: true,
  admit(written, previous) {
    if (previous && isBusy(previous) && says(written, 'provisioningState', 'Updating'))
      throw notAllowed(previous, 'write');
    const lastRunStatus = propertyOf(written, 'lastRunStatus') ?? propertyOf(previous, 'lastRunStatus');
    return withProperties(written, { lastRunStatus }).body;
  },
  work(template) {
    const update = updateOf(template);
    if (update || !isBuilding(template)) return update;
    if (says(template, runState, 'Running')) return { name: 'build', outcome: (cloud) => finishBuild(cloud, template) };
    return {
      name: 'buildCancel',
      outcome: ({ timer }) => ({ writes: [withRun(template, { runState: 'Canceled', endTime: timer.timestamp() })] }),
    };
  },
  actions: {
    run: {
      isPolled: true,
      run(template, { timer }) {
        if (isBusy(template)) throw notAllowed(template, 'run/action');
        const status = { runState: 'Running', startTime: timer.timestamp(), endTime: null, message: null };
        return { writes: [withRun(template, status)] };
      },
    },
    cancel: {
      isPolled: true,
      run(template) {
        if (!says(template, runState, 'Running')) throw notAllowed(template, 'cancel/action');
        return { writes: [withRun(template, { runState: 'Canceling' })] };
      },
    },
  },
  refuseDelete: (template) => (isBusy(template) ? notAllowed(template, 'delete') : undefined),
};
