import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readInputs } from '../../cli/input-files.js';
import { temporaryDirectory } from '../local/support.js';
import { examplePath } from '../support/templates.js';

test('of two spellings of a parameter in one file, the later wins, as between files', async () => {
  const file = join(temporaryDirectory(), 'parameters.json');
  writeFileSync(file, JSON.stringify({ name: { value: 'earlier' }, NAME: { value: 'later' } }));
  expect((await readInputs(examplePath('resource-group/main'), [file])).parameters).toEqual({
    NAME: { value: 'later' },
  });
});
