import { caseless } from './resource-id.js';

/** Azure writes one region as both `West Europe` and `westeurope`. */
export const regionKey = (name: string): string => caseless(name).replaceAll(' ', '');
