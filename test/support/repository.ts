// Real git repositories, and the files that teams keep in them.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import { changeSetOf } from '../../cli/changes/change-set.js';
import { Declarations } from '../../cli/changes/declaration.js';
import { rangeOf } from '../../cli/changes/range.js';
import { Repository } from '../../cli/git/repository.js';
import { temporaryDirectory } from '../local/support.js';
import { identity, template } from './templates.js';

const env = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  ...Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, 'test'],
      [`GIT_${role}_EMAIL`, 'test@example.invalid'],
    ]),
  ),
};

export function newRepository(folder = temporaryDirectory()) {
  const git = (...words) => String(execFileSync('git', words, { cwd: folder, env, stdio: 'pipe' })).trim();
  git('init', '--quiet', '--initial-branch=main', '--template=');

  /** An object is written as JSON, and `null` deletes the file. */
  function write(files) {
    for (const [path, content] of Object.entries(files)) {
      const file = join(folder, path);
      mkdirSync(dirname(file), { recursive: true });
      if (content === null) rmSync(file);
      else
        writeFileSync(
          file,
          typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
        );
    }
  }

  function commit(files = {}) {
    write(files);
    git('add', '--all');
    // Starting git is most of these tests' time, so the id is taken from what the commit prints.
    const settings = ['-c', 'maintenance.auto=false', '-c', 'core.abbrev=40'];
    return /[\da-f]{40}/.exec(git(...settings, 'commit', '--allow-empty', '--message=change'))[0];
  }

  const declarations = new Declarations(new Repository(folder));
  function changeSet(flags = {}) {
    return changeSetOf(declarations, rangeOf(declarations.repository, { to: 'HEAD', ...flags }));
  }

  /** The names in a change set, less what AzOps puts around them, and the codes of what was skipped. */
  function changes(flags?) {
    const found = changeSet(flags);
    const names = (stacks) => stacks.map(({ id }) => shortName(id.name)).sort();
    return {
      deploy: names(found.deploy),
      delete: names(found.delete),
      skipped: found.skipped.map(({ problem }) => problem.code).sort(),
    };
  }

  return {
    folder,
    git,
    write,
    commit,
    changeSet,
    changes,
    /** Commits, and gives what that commit changes. */
    change(files) {
      commit(files);
      return changes();
    },
  };
}

export const shortName = (name) => name.replace(/^AzOps-(.*)-B9EE$/, '$1');

/** What `changes` gives, with only the parts that are not empty written out. */
export const only = (parts = {}) => ({ deploy: [], delete: [], skipped: [], ...parts });

export const within = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

export const azOpsSettings = (core = {}) => ({
  Version: 1,
  DynamicTree: {
    AzOps: Object.fromEntries(
      Object.entries({
        AllowMultipleTemplateParameterFiles: true,
        DeployAllMultipleTemplateParameterFiles: true,
        CustomTemplateResourceDeletion: true,
        ...core,
      }).map(([name, value]) => [`Core.${name}`, value]),
    ),
    '|AzureDevOps': { '!Condition': 'EnvAzDevPipeline', 'AzOps.Core.State': '%PIPELINE_WORKSPACE%/s/root' },
    '|GitHub': { '!Condition': 'EnvGithubAction', 'AzOps.Core.State': '%GITHUB_WORKSPACE%/root' },
  },
});

export const parameterFile = (values = {}) => ({
  $schema: 'https://schema.management.azure.com/schemas/2019-04-01/deploymentParameters.json#',
  contentVersion: '1.0.0.0',
  parameters: Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }])),
});

/** One identity, which a parameter names. With a default it could be deployed bare. */
export const namedIdentity = (version = 1, defaultValue?) =>
  template([identity("[parameters('name')]", { tags: { version: String(version) } })], {
    parameters: { name: { type: 'string', defaultValue } },
  });

export const bicepIdentity = (version = 1) => `param name string = 'bare'
resource id 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: name
  location: 'westeurope'
  tags: { version: '${version}' }
}
`;

export const bicepParameters = (name, using = 'main.bicep') => `using '${using}'\nparam name = '${name}'\n`;

/** Ways in which people save a text file. */
export const savedAs = {
  'with a BOM': (text) => `\ufeff${text}`,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'as UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'as UTF-16, big end first': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'as UTF-16 with no BOM': (text) => Buffer.from(text, 'utf16le'),
  'with comments': (text) => `// it's "generated"\n${text}\n/* module old 'gone.bicep' */\n`,
};
