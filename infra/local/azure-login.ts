import { z } from 'zod';
import { clouds } from '../../shared/clouds.js';
import { ProblemError } from '../../shared/model/problem.js';
import { caseless } from '../../shared/model/resource-id.js';
import { parseOrRefuse, quoted } from '../../shared/model/validation.js';
import { askAzureCli } from './azure-cli.js';

/** Who the Azure CLI is signed in as, and where. */
export interface AzureLogin {
  cloud: string;
  armUrl: string;
  tenant: string;
  account: string;
  /** The Azure CLI's default, if the login has any. */
  subscription?: { id: string; name: string };
}

const accountSchema = z.object({
  id: z.string(),
  name: z.string(),
  tenantId: z.string(),
  user: z.object({ name: z.string() }),
});

const cloudSchema = z.object({
  name: z.string(),
  endpoints: z.object({ resourceManager: z.string().regex(/^https:\/\/[\w.-]+(:\d+)?\/?$/, 'must be an https URL') }),
});

/** `nextStep` is for a user who is not signed in. */
export async function readAzureLogin(nextStep: string): Promise<AzureLogin> {
  const show = async <Value>(what: string, schema: z.ZodType<Value>): Promise<Value> =>
    parseOrRefuse(schema, await askAzureCli([what, 'show'], nextStep), `The Azure CLI's ${what}`, 'SignInFailed');
  const { id, name, tenantId, user } = await show('account', accountSchema);
  const cloud = await show('cloud', cloudSchema);
  if (!Object.hasOwn(clouds, cloud.name)) {
    throw new ProblemError({
      code: 'UnknownCloud',
      message: `The Azure CLI's cloud is ${quoted(cloud.name)}, and Ebb knows only ${Object.keys(clouds).join(', ')}.`,
      nextStep: 'Choose one with "az cloud set --name".',
    });
  }
  const armUrl = new URL(cloud.endpoints.resourceManager).origin;
  // The account is read from a file, and is still there when the login has expired.
  await askAzureCli(['account', 'get-access-token', '--resource', armUrl], nextStep);
  return {
    cloud: cloud.name,
    armUrl,
    tenant: caseless(tenantId),
    account: user.name,
    // A login with no subscription has its tenant in that place.
    subscription: id === tenantId ? undefined : { id, name },
  };
}
