import { createHttpHeaders } from '@azure/core-rest-pipeline';
import { expect, test } from 'vitest';
import { retryAfterMs } from '../../shared/adapters/arm/answers.js';
import { RateBudget } from '../../shared/adapters/arm/rate-budget.js';
import { ResourceId } from '../../shared/model/resource-id.js';
import { retryAt, timingAt } from '../../shared/operations/timing.js';
import { idsNamedIn, sortRefusal } from '../../shared/planning/refusals.js';
import { templateVersions } from '../../shared/planning/template-versions.js';
import { module, resource, template } from '../support/templates.js';

test.each([
  [400, 'InUseSubnetCannotBeDeleted', 'inUse'],
  [400, 'NicReservedForAnotherVm', 'inUse'],
  [429, 'RetryableErrorDueToAnotherOperation', 'busy'],
  [429, 'Anything', 'throttled'],
  [409, 'Anything', 'blocked'],
  [409, 'ScopeLocked', 'locked'],
  [403, 'RequestDisallowedByPolicy', 'denied'],
  [403, 'DenyAssignmentAuthorizationFailed', 'denied'],
  [403, 'LinkedAuthorizationFailed', 'forbidden'],
  [400, 'DisallowedResourceOperation', 'notDeletable'],
  [405, 'Anything', 'notDeletable'],
  [405, 'AnotherOperationInProgress', 'busy'],
  [404, 'IdentityError', 'maybeGone'],
  [401, 'ExpiredAuthenticationToken', 'transient'],
  [0, 'ArmUnreachable', 'transient'],
  [undefined, 'InternalServerError', 'transient'],
  [400, 'BadRequest', 'refused'],
])('%s %s is %s', (status, code, refusal) => {
  expect(sortRefusal(status, { code, message: '' })).toBe(refusal);
});

test('a lock is found inside another error', () => {
  const details = [{ code: 'ScopeLocked', message: '' }];
  expect(sortRefusal(409, { code: 'ResourceGroupDeletionBlocked', message: '', details })).toBe('locked');
});

const group = '/subscriptions/s/resourceGroups/g(1)';
const nic = `${group}/providers/Microsoft.Network/networkInterfaces/nic.1`;

test.each([
  [`It is in use by ${nic}.`, [nic]],
  [`Locked: '${group},${nic}'. And again (${nic.toUpperCase()}).`, [group, nic.toUpperCase()]],
  [`Policy identifiers: '[{"id":"${nic}"}]'`, [nic]],
  ["Nested: 'Microsoft.Network/networkInterfaces/nic.1'.", [nic]],
  [`See https://management.azure.com${nic} and aka.ms/deletesubnet for Microsoft.Network/virtualNetworks.`, []],
])('the ids in "%s"', (message, ids) => {
  expect(idsNamedIn({ code: '', message }, ResourceId.parse(group)).map(({ text }) => text)).toEqual(ids);
});

test.each([
  [{ 'retry-after': '17' }, 17_000],
  [{ 'retry-after': '1800' }, 1_800_000],
  [{ 'retry-after': 'Thu, 01 Jan 2026 00:01:00 GMT', date: 'Thu, 01 Jan 2026 00:00:00 GMT' }, 60_000],
  [{ 'retry-after': 'soon' }, undefined],
  [{}, undefined],
])('the wait in %j', (headers, ms) => {
  expect(retryAfterMs({ headers: createHttpHeaders(headers) })).toBe(ms);
});

test('a wait doubles up to a minute, with jitter that never comes before Retry-After', () => {
  const seconds = (random, tries, retryAfter?) =>
    retryAt({ clock: { now: () => 0 }, timing: timingAt(1), random: () => random }, tries, retryAfter) / 1000;

  expect([0, 1, 2, 3, 4, 30].map((tries) => seconds(0, tries))).toEqual([5, 10, 20, 40, 60, 60]);
  expect([0, 0.5, 0.999].map((random) => seconds(random, 3))).toEqual([40, 45, 50]);
  expect([0, 0.999].map((random) => seconds(random, 0, 100_000))).toEqual([100, 125]);
});

test("calls keep to ARM's bucket, and stop for a throttled subscription alone", () => {
  let now = 0;
  const budget = new RateBudget({ now: () => now }, 1);
  const granted = (subscription) =>
    Array.from({ length: 300 }).filter(() => budget.reserve('deletes', subscription)).length;

  expect(granted('a')).toBe(200);
  budget.pause('deletes', 'a', 5_000);
  now = 4_000;
  expect([granted('a'), granted('b')]).toEqual([0, 200]);
  now = 5_000;
  expect(granted('a')).toBe(50);
});

test("a template's API versions are found in modules, inline children and symbolic names", () => {
  const inner = resource('Sql/servers', 's', {
    apiVersion: '2024-05-01-preview',
    resources: [{ type: 'databases', apiVersion: '2021-11-01' }],
  });
  const resources = {
    a: resource('Sql/servers', 's'),
    b: module('m', [inner]),
    c: resource('Web/sites', 'w', { apiVersion: "[variables('v')]" }),
  };

  expect(templateVersions(template(resources))).toEqual({
    'microsoft.sql/servers': '2024-05-01-preview',
    'microsoft.sql/servers/databases': '2021-11-01',
  });
});
