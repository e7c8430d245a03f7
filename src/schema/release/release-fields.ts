import type { FieldRef } from '@pothos/core';
import type { Journey } from '../../domain/journey.ts';
import { ReleasePool } from '../../domain/release-pool.ts';
import type { Release } from '../../domain/release.ts';
import { createInputError } from '../../errors.ts';
import { validateBeforeExecution, toOptionalId, toWindow, WindowInput } from '../arguments.ts';
import { builder, nullable, type Types } from '../builder.ts';
import { implementConnection, type Connection } from '../connection.ts';
import { createReleaseCursor, readReleaseCursor } from '../cursor.ts';
import { JourneyReleaseRef } from '../refs.ts';
import './journey-release.ts';
import { ReleasePoolRef } from './release-pool.ts';

type JourneyFields = PothosSchemaTypes.ObjectFieldBuilder<Types, Journey>;

const DEFAULT_RELEASE_COUNT = 20;
const MAX_RELEASE_COUNT = 1_000;

function toReleaseCount(first?: number | null): number {
  const count = first ?? DEFAULT_RELEASE_COUNT;
  if (count >= 0 && count <= MAX_RELEASE_COUNT) return count;
  throw createInputError(
    'first',
    `must be from 0 to ${MAX_RELEASE_COUNT}. Read more by passing endCursor as after`,
  );
}

/** Without `inputEnd`, the range stays open, although `window` has a default end. */
const toStartRange = (window: ReturnType<typeof toWindow>, inputEnd?: string | null) =>
  window && {
    fromMs: Math.max(Date.parse(window.start), 0),
    toMs: inputEnd ? Date.parse(window.end) + 1 : Infinity,
  };

const ReleaseConnectionRef = builder.objectRef<Connection<Release>>('JourneyReleaseConnection');

implementConnection(ReleaseConnectionRef, JourneyReleaseRef, 'A page of releases, newest first.');

export const defineReleaseField = (t: JourneyFields): FieldRef<Types> =>
  t.field({
    type: JourneyReleaseRef,
    ...nullable(
      "One release: the mainline's newest, unless one is named. Null if there is none yet; an unknown one is `NOT_FOUND`.",
    ),
    args: {
      identifier: t.arg.string({
        description: "Selects the newest release with this label. A run's id works too.",
      }),
      containingRunId: t.arg.id({
        description:
          'In place of `identifier`: selects the release that this run belongs to. An identifier works too.',
      }),
    },
    async resolve({ releases, project }, args) {
      const containingRunId = toOptionalId('containingRunId', args.containingRunId);
      const identifier = args.identifier?.trim();
      if (identifier === '')
        throw createInputError('identifier', 'is empty. Leave it out for the newest release');
      if (identifier && containingRunId)
        throw createInputError('identifier and containingRunId', 'cannot both be given');
      if (identifier) return releases.get({ identifier });
      if (containingRunId) return releases.get({ containingRunId });
      return (await releases.list({ count: 1, mainline: await project.getMainline() }))[0];
    },
  });

export const defineReleasesField = (t: JourneyFields): FieldRef<Types> =>
  t.field({
    type: ReleaseConnectionRef,
    ...nullable('Its releases, newest first by when their first run began.'),
    args: {
      window: t.arg({
        type: WindowInput,
        description: 'Selects the releases that began in it, each with all its test cases.',
      }),
      mainlineOnly: t.arg.boolean({
        defaultValue: true,
        description: "Whether to omit the releases that do not match the policy file's `mainline`.",
      }),
      first: t.arg.int({
        defaultValue: DEFAULT_RELEASE_COUNT,
        description: 'The most to return, from 0 to 1,000.',
        ...validateBeforeExecution(toReleaseCount),
      }),
      after: t.arg.string({
        description: 'The `endCursor` of the page before.',
        ...validateBeforeExecution(readReleaseCursor),
      }),
    },
    async resolve({ releases, project }, args) {
      const count = toReleaseCount(args.first);
      const window = toWindow('window', args.window);
      const after = typeof args.after === 'string' ? readReleaseCursor(args.after) : undefined;
      const found = await releases.list({
        count: count + 1,
        mainline: args.mainlineOnly === false ? undefined : await project.getMainline(),
        range: toStartRange(window, args.window?.end),
        after,
      });
      return {
        nodes: found.slice(0, count),
        hasNextPage: found.length > count,
        hasPreviousPage: after !== undefined,
        getCursor: ({ listing }: Release) => createReleaseCursor(listing),
      };
    },
  });

export const defineReleasePoolField = (t: JourneyFields): FieldRef<Types> =>
  t.field({
    type: ReleasePoolRef,
    ...nullable('The mainline releases that began in a window, as one set of test cases.'),
    args: {
      window: t.arg({
        type: WindowInput,
        description: 'Leave it out for all time, which is slow in an old account.',
      }),
    },
    async resolve(journey, args) {
      const window = toWindow('window', args.window);
      const releases = await journey.releases.list({
        count: Infinity,
        mainline: await journey.project.getMainline(),
        range: toStartRange(window, args.window?.end),
      });
      return new ReleasePool(journey, releases, window);
    },
  });
