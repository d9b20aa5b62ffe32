export const isBicep = (path: string): boolean => /\.bicep(param)?$/i.test(path);
export const isBicepParameters = (path: string): boolean => /\.bicepparam$/i.test(path);

export const bicepConfigName = 'bicepconfig.json';
