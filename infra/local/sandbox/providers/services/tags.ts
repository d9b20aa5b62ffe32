import type { Cloud } from '../../cloud.js';
import type { Json } from '../../json.js';
import type { Resource } from '../../state/resource-store.js';
import { type Change, type Lifecycle, parentOf, propertyOf } from '../lifecycle.js';

function setTags(cloud: Cloud, wrapper: Resource, tags: Json | undefined): Change {
  const target = parentOf(cloud, wrapper);
  return { writes: target && [{ id: target.id, body: { ...target.body, tags } }] };
}

/** `tags/default` stands for all of its target's tags, whoever set them. */
export const scopeTags: Lifecycle = {
  afterWrite: (wrapper, cloud) => setTags(cloud, wrapper, propertyOf(wrapper, 'tags')),
  afterDelete: (wrapper, cloud) => setTags(cloud, wrapper, undefined),
};
