import type { GraphQLSchema } from 'graphql';
import { builder } from './builder.ts';
import { withPrefix } from './prefix.ts';

import './evaluation/evaluation-connection.ts';
import './evaluation/evaluation-group.ts';
import './evaluation/evaluation-result.ts';
import './evaluation/judge-accuracy.ts';
import './federation/federation.ts';
import './journey/journey-results.ts';
import './journey/journey.ts';
import './journey/path-result.ts';
import './production/production-review.ts';
import './review/release-review.ts';
import './scalars.ts';
import './test-case/test-case-set.ts';
import './test-case/test-case.ts';
import './test-run/listed-test-run.ts';
import './test-run/test-run-result.ts';

export const createSchema = (typePrefix = ''): GraphQLSchema => withPrefix(builder.toSchema(), typePrefix);
