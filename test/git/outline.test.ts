// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Bicep interpolates in the same way.
import { expect, test } from 'vitest';
import { outlineOf } from '../../cli/bicep/outline.js';

test.each([
  ["module a 'a.bicep' = [for x in xs: { name: 'b.bicep' }]", ['a.bicep']],
  ["@batchSize(1)\nmodule /* 'x' */ a './it\\'s \\u{e9}.json' = {}", ["./it's é.json"]],
  ["// module a 'a.bicep'\n/*\nmodule b 'b.bicep'\n*/", []],
  ["var s = '''\nmodule a 'a.bicep'\nloadTextContent('a')'''\nmodule b 'b.bicep' = {}", ['b.bicep']],
  ["var url = 'https://x/*'\nmodule a 'a.bicep' = {}", ['a.bicep']],
  ["var o = {\n  module: 'a.bicep'\n}", []],
  ["import { a as b, 'c-d' as e } from 'types.bicep'\nimport 'az@1.0.0'", ['types.bicep']],
  [
    "module a 'br:x.azurecr.io/a:1' = {}\nmodule b 'ts/alias:spec:1' = {}\nmodule c 'br/local.bicep' = {}",
    ['br/local.bicep'],
  ],
  [
    "var s = 'a${string({ b: sys.loadJsonContent(\n'b.json', '$.x') })}c'\nmodule d 'd.bicep' = {}",
    ['d.bicep', 'b.json'],
  ],
  ["var dir = 'sh'\nvar path = '${dir}/a.sh'\nvar s = loadFileAsBase64(path)", ['sh/a.sh']],
  ["var s = $'''\n${loadTextContent('a.sh')}'''", ['a.sh']],
  ["#disable-next-line no-unused it's fine\nextends 'base.bicepparam'", ['base.bicepparam']],
  ["var s = 'never closed\nmodule a 'a.bicep' = {}", ['a.bicep']],
])('%j refers to %j', (source, references) => {
  expect(outlineOf(source)).toMatchObject({ references, patterns: [] });
});

test.each([
  ["var s = loadTextContent('sh/${names.first}.sh')", 'sh/*.sh'],
  ['var s = loadYamlContent(paths.first)', '*'],
  ['var a = b\nvar b = a\nvar s = loadYamlContent(a)', '*'],
  ["var s = loadDirectoryFileInfo('sh', '*.sh')", 'sh/*'],
])('%j may load %j', (source, pattern) => {
  expect(outlineOf(source).patterns).toEqual([pattern]);
});

test.each([
  ['param a string', true],
  ["@allowed([\n'='\n])\nparam a string // = 'x'", true],
  ['param a {\n  b: string?\n}', true],
  ["param a string = 'x'\nparam b object = {\n}\nparam c int?", false],
  ['type t = string?\nparam a t', false],
  ['var o = {\n  param: 1\n}', false],
])('whether %j needs parameters is %s', (source, needsParameters) => {
  expect(outlineOf(source)).toMatchObject({ needsParameters });
});

test('the first resource is the first that is deployed', () => {
  const source = "module m 'm.bicep' = {}\nresource a 'A/a@1' existing = {}\nresource b 'B/b@1' = {}";
  expect(outlineOf(source).firstResourceType).toBe('B/b');
});
