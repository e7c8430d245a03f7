import { createPrefixer } from '../type-prefix.ts';
import { Body } from './body.ts';
import { readBundle } from './bundle.ts';
import { EXAMPLES } from './examples.ts';

export const GRAPHIQL_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy':
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'none'",
};

/** Each example has one root field, which is the first word that is indented by two spaces. */
export const getExamples = (typePrefix: string) =>
  EXAMPLES.map((query) => query.replace(/(?<=^ {2})\w+/m, createPrefixer(typePrefix).rootField));

/** Yoga's page ends with this call, whose options are JSON. Our options include functions, so our script replaces it. */
const YOGA_START = 'YogaGraphiQL.renderYogaGraphiQL(';

/** The page inlines about 9 MB of scripts, so it is rendered on the first request. */
export async function renderGraphiQL(typePrefix: string, needsToken: boolean): Promise<Body> {
  const [{ renderGraphiQL: render }, script, styles] = await Promise.all([
    import('@graphql-yoga/render-graphiql'),
    readBundle('graphiql/main.js'),
    readBundle('graphiql/main.css'),
  ]);
  const page = render({ title: 'evalgraph' });
  const settings = JSON.stringify({ examples: getExamples(typePrefix), needsToken });
  return new Body(`${page.slice(0, page.lastIndexOf(YOGA_START))}
document.documentElement.dataset.graphiql = ${JSON.stringify(settings)};
</script>
<style>${styles}</style>
<script type="module">${script}</script>
</body>
</html>`);
}
