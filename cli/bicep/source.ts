import { decodeText } from '../../shared/model/json.js';

export const isBicep = (path: string): boolean => /\.bicep(param)?$/i.test(path);
export const isBicepParameters = (path: string): boolean => /\.bicepparam$/i.test(path);

export const bicepConfigName = 'bicepconfig.json';

/** Like the compiler, this reads on past a byte that is not UTF-8, as in a comment saved in an older encoding. */
export const bicepText = (bytes: Buffer): string => decodeText(bytes) ?? String(bytes);
