import { decodeText } from '../shared/model/json.js';

/** Like the Bicep compiler, this reads on past a byte that is not UTF-8, as in a comment saved in an older encoding. */
export const fileText = (bytes: Buffer): string => decodeText(bytes) ?? String(bytes);
