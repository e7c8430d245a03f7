import type { JourneyResults } from '../domain/journey-results.ts';
import type { Journey } from '../domain/journey.ts';
import type { PathResult } from '../domain/path-result.ts';
import type { Release } from '../domain/release.ts';
import type { TestCaseSet } from '../domain/test-case-set.ts';
import type { TestRun } from '../domain/test-run.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import type { EvaluationResult } from '../vendors/patronus/wire.ts';
import { builder } from './builder.ts';

// These types refer to each other, so they are named here. Each is implemented once, in its subject's folder.

export const JourneyRef = builder.objectRef<Journey>('Journey');
export const TestCaseSetRef = builder.interfaceRef<TestCaseSet>('TestCaseSet');
export const JourneyResultsRef = builder.objectRef<JourneyResults>('JourneyResults');
export const PathResultRef = builder.objectRef<PathResult>('PathResult');
export const TestRunResultRef = builder.objectRef<TestRun>('TestRunResult');
export const JourneyReleaseRef = builder.objectRef<Release>('JourneyRelease');
export const TestCaseRef = builder.objectRef<TestCase>('TestCase');
export const EvaluationResultRef = builder.objectRef<EvaluationResult>('EvaluationResult');
