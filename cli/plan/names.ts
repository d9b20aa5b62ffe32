import { ResourceId } from '../../shared/model/resource-id.js';
import { label } from '../render/text.js';

/** Names these resources shortly, yet no two alike: each gets its group or subscription where those differ. */
export function namesFor(texts: string[]): (text: string) => string {
  const ids = texts.flatMap((text) => ResourceId.tryParse(text) ?? []);
  const differ = (places: (ResourceId | undefined)[]): boolean =>
    new Set(places.flatMap((place) => place?.key ?? [])).size > 1;
  const showsTop = differ(ids.map((id) => id.ancestors.at(-1)));
  const showsGroup = differ(ids.map((id) => (id.kind === 'resourceGroup' ? id : id.group)));
  return (text) => {
    const id = ResourceId.tryParse(text);
    const places = [showsTop && id?.ancestors.at(-1), showsGroup && id?.group].flatMap((place) =>
      place ? place.name : [],
    );
    return `${label(text)}${places.length > 0 ? ` in ${places.join('/')}` : ''}`;
  };
}
