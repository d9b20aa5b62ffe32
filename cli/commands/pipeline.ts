import { writeJson } from '../../shared/model/json.js';
import { ProblemError } from '../../shared/model/problem.js';
import type { Range } from '../changes/change-set.js';
import { Declarations, type DeclaredStack } from '../changes/declaration.js';
import { Repository } from '../git/repository.js';
import { azureJob } from '../pipeline/azure-job.js';
import { githubJob } from '../pipeline/github-job.js';
import type { Job } from '../pipeline/job.js';
import { type JobRangeFlags, jobRange } from '../pipeline/job-range.js';
import { refuseOutdatedRun } from '../pipeline/outdated-run.js';
import { PushTag } from '../pipeline/push-tag.js';
import { Remote } from '../pipeline/remote.js';
import { outputsOf, stacksAt } from '../pipeline/stack-outputs.js';
import { type Ending, type PushFlags, runPush } from '../push/run.js';
import { codeBlock } from '../render/markdown.js';
import { titled } from '../render/problems.js';
import { report } from '../report.js';
import { usageError } from '../target.js';
import { plain, printNote } from '../terminal.js';

type Mode = 'preview' | 'push';
type PipelineFlags = PushFlags & JobRangeFlags & { tag?: string; outputsOf?: string[] };

/** GitHub drops a summary of more than 1 MiB, and a character takes up to three bytes. */
const summaryCharactersMax = 300_000;

export async function pipeline(mode: Mode, options: PipelineFlags, folder = process.cwd()): Promise<number> {
  const job = githubJob() ?? azureJob();
  if (!job)
    throw usageError(
      'This is no job of GitHub Actions or Azure Pipelines.',
      'Run "ebb push", or "ebb push --dry-run".',
    );
  let ended: Ending | undefined;
  try {
    const { declarations, range, tag, named } = readJob(job, mode, options, folder);
    const again = 'To finish, run this job again, or merge a commit that puts it right.';
    const flags = { ...options, yes: true, dryRun: mode === 'preview', again };
    return await runPush(declarations, range, flags, async (ending) => {
      ended = ending;
      report(options, ending.json, ending.lines);
      summarise(job, ending.markdown);
      job.setOutput('outputs', plain(writeJson(await outputsOf(ending.client, [...ending.deployed, ...named]))));
      if (mode === 'push' && ending.isDone) tag?.moveTo(range.to, options);
    });
  } catch (error) {
    if (error instanceof ProblemError) {
      const state = ended
        ? `The ${mode} ${ended.isDone ? 'succeeded' : 'failed'}, and then came an error`
        : 'Nothing was changed';
      printNote(`${state}.`);
      summarise(job, [`### ${state}`, ...codeBlock(titled('Error', error.problem))]);
    }
    throw error;
  }
}

/** What the job is to work on. Throws if it may not. */
function readJob(
  job: Job,
  mode: Mode,
  options: PipelineFlags,
  folder: string,
): { declarations: Declarations; range: Range; tag?: PushTag; named: DeclaredStack[] } {
  // Stacks would record a trial merge that no branch includes, and every later push would be refused.
  if (mode === 'push' && job.pullRequest)
    throw usageError('A pull request cannot be pushed.', 'Preview it, and push in the run that follows its merge.');
  const remote = new Remote(folder);
  remote.fetchHistory();
  const repository = new Repository(folder);
  const declarations = new Declarations(repository);
  const tag = options.tag === undefined || job.pullRequest ? undefined : new PushTag(options.tag, repository, remote);
  const range = jobRange(job, repository, remote, options, tag);
  if (mode === 'push') refuseOutdatedRun(job, repository, remote, range, options);
  return { declarations, range, tag, named: stacksAt(declarations.of(range.to), options.outputsOf ?? []) };
}

function summarise(job: Job, markdown: string[]): void {
  const text = `${markdown.join('\n')}\n\n`;
  // Half a line could be half a code span.
  const kept = text.slice(0, text.lastIndexOf('\n', summaryCharactersMax) + 1);
  job.writeSummary(kept === text ? text : `${kept}\nThe rest is in the job's log.\n\n`);
}
