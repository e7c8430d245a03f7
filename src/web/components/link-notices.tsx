import { truncateMiddle } from '../format.ts';
import { useLocation } from '../view.ts';
import { Link } from './link.tsx';

const MAX_PARAMETER_LENGTH = 80;

export function IgnoredParametersNotice() {
  const { ignoredParameters } = useLocation();
  if (ignoredParameters.length === 0) return null;
  const parameters = ignoredParameters.map(([name, value]) =>
    truncateMiddle(value ? `${name}=${value}` : name, MAX_PARAMETER_LENGTH),
  );
  return (
    <p class="notice" role="alert">
      <span>
        Part of this link is unknown, malformed or in conflict with the rest, and was not applied:{' '}
        <code>{parameters.join('&')}</code>
      </span>
    </p>
  );
}

/** Discloses the URL parameters that change the decision and have no control on the page. */
export function ReviewArgumentsNotice() {
  const { view } = useLocation();
  const { policy, exact, journeys } = view;
  if (!policy && !exact && !journeys) return null;
  return (
    <p class="notice calm">
      <span>
        {journeys && 'Only the journeys in this link are reviewed. '}
        {exact?.map((side) => (
          <span key={side}>
            The review counts run <bdi>{side === 'release' ? view.release : view.baseline}</bdi> alone,
            without the rest of its release.{' '}
          </span>
        ))}
        {policy && (
          <>
            This link adds to the gateway's policy: <code>{policy}</code>
          </>
        )}
      </span>
      <Link to={{ ...view, policy: undefined, exact: undefined, journeys: undefined }}>
        Review without this
      </Link>
    </p>
  );
}
